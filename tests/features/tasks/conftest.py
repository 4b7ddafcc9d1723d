from tests.team import channel, hub, team

__all__ = ["channel", "hub", "team"]
