"""Runners: Claude Code, Codex, OpenClaw and any command, with their conversations and worktrees."""

from orgos.core.hooks import Hook

KINDS = ("claude", "codex", "openclaw", "command")
HOOKS = [
    *(Hook(f"runner {kind}", f"{__name__}.runner:run") for kind in KINDS),
    Hook("ended", f"{__name__}.notices:ended"),
    Hook("problems", f"{__name__}.notices:problems"),
    Hook("status", f"{__name__}.context:status"),
    Hook("do openclaw-context", f"{__name__}.resets:job"),
]
