"""The built-in rules. Each takes one command and returns why it cannot be undone, or None."""
