"""The days ahead, played in memory by the real scheduler."""
