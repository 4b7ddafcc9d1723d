"""Runners: Claude Code, Codex, OpenClaw and any command, with their conversations and worktrees."""
