"""The company at one instant, and the one way to change it: settings, roles, snapshot, transaction, alerts."""
