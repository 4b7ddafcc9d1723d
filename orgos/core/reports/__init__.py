"""What the founder reads: the board, the brief, the evening report, the queue and `orgos check`."""
