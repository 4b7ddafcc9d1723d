"""Carrying runs out: the scheduler, launching, the command runner, the supervisor and logs."""
