"""Keeping the scheduler running: `orgos serve`, service files and `orgos status`."""
