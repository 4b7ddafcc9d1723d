"""The gate: judges an agent's tool call before it runs. It stops mistakes, and is not a sandbox."""
