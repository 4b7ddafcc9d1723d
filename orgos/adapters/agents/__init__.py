"""Runners for agent CLIs: Claude Code, Codex and OpenClaw."""
