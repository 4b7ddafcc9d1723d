"""Jobs that watch over the company: the machine's health, and a role's heartbeat."""
