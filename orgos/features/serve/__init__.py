"""Keeping the scheduler running: `orgos serve`, service files and `orgos status`."""

WEBHOOK_SECRET = "GITHUB_WEBHOOK_SECRET"  # signs what is posted to the webhook port
