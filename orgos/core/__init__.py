"""The runtime: roles, signals, schedules, runs, the boot and the brief."""
