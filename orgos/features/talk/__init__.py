"""The founder's conversation with a role, made of signals and runs."""
