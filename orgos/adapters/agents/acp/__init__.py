"""`kind: acp`: any agent that speaks the Agent Client Protocol.

A run starts `client.py` as it would any agent CLI, and that starts the agent and talks to it.
Only `client.py`, `session.py`, `transcript.py` and `permissions.py` need the `acp` extra.
"""
