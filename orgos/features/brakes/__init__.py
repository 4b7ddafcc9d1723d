"""What starts a role early, and what stops it: wakes, budgets, pauses and the other brakes."""
