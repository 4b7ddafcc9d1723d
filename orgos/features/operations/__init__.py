"""Unattended operation: serve, wakes, budgets and brakes, health, and the rehearsal."""
