"""Run a company of AI agents from plain directories."""
