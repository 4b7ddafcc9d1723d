"""Tasks with leases, and the router that moves them from new to done."""
