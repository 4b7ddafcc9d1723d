"""A role's `tools` and `disallowed_tools`, written in Claude Code's names and held on every CLI.

Run as a module, this is the hook that refuses a call. It starts for each one, so it imports little.
"""

# This module's name and arguments are fixed: CLIs' settings start it as `python -m orgos.adapters.agents.limits`.

import json
import sys
from fnmatch import fnmatchcase
from typing import NamedTuple

# What the other CLIs' tools amount to. Any one of the names allows the tool, and any one forbids it.
EQUIVALENTS = {
    "Agent": ("Task",),
    "Task": ("Agent",),
    "Monitor": ("Bash",),
    "exec": ("Bash",),
    "process": ("Bash",),
    "terminal": ("Bash",),
    "read": ("Read",),
    "view_image": ("Read",),
    "ls": ("Read", "Glob"),
    "write": ("Write",),
    "edit": ("Edit",),
    "apply_patch": ("Edit", "Write"),
    "web_fetch": ("WebFetch",),
    "web_search": ("WebSearch",),
    "spawn_agent": ("Task", "Agent"),
    "sessions_spawn": ("Task", "Agent"),
    # Codex gives a hook the name of a tool's group and its own, with nothing between them.
    "collaborationspawn_agent": ("Task", "Agent", "spawn_agent"),
    "collaborationfollowup_task": ("Task", "Agent", "spawn_agent"),
    "collaborationsend_message": ("Task", "Agent", "spawn_agent"),
    "collaborationwait_agent": ("Task", "Agent", "spawn_agent"),
    "collaborationlist_agents": ("Task", "Agent", "spawn_agent"),
    "collaborationinterrupt_agent": ("Task", "Agent", "spawn_agent"),
    # Those of file_tools.py.
    "mcp__orgos_files__read": ("Read",),
    "mcp__orgos_files__grep": ("Grep",),
    "mcp__orgos_files__find": ("Glob",),
    # The kinds of call in the Agent Client Protocol.
    "search_files": ("Grep", "Glob"),
    "edit_file": ("Edit", "Write"),
    "delete_file": ("Edit", "Write"),
    "move_file": ("Edit", "Write"),
}
# These only find or load other tools, each of which is judged when it is called.
FINDERS = ("ToolSearch", "tool_search", "tool_describe")
_BLOCK = 2  # the exit status with which a hook refuses a call


class Limits(NamedTuple):
    allowed: tuple[str, ...] | None = None  # None: no list, so everything
    denied: tuple[str, ...] = ()

    def permits(self, tool: str) -> bool:
        names = (tool, *EQUIVALENTS.get(tool, ()))
        if any(_covers(rule, name) for rule in self.denied for name in names):
            return False
        if self.allowed is None or tool in FINDERS:
            return True
        return any(_covers(rule, name) for rule in self.allowed for name in names)

    def rounded_down(self) -> "Limits":
        """Whole tools only, allowing nothing that a partial rule, like `Bash(git *)`, would forbid."""
        allowed = None if self.allowed is None else _whole_rules(self.allowed)
        return Limits(allowed=allowed, denied=tuple(map(tool_of, self.denied)))

    def rounded_up(self) -> "Limits":
        """Whole tools only, for a CLI that applies the partial rules itself."""
        allowed = None if self.allowed is None else tuple(map(tool_of, self.allowed))
        return Limits(allowed=allowed, denied=_whole_rules(self.denied))


def refusal(tool: str) -> str:
    return f"Your role may not use the tool {tool}. Do the work without it, or say so."


def tool_of(rule: str) -> str:
    """`Bash`, of `Bash(git *)`."""
    return rule.partition("(")[0].strip()


def is_partial(rule: str) -> bool:
    """Whether it covers only some calls of its tool."""
    return "(" in rule


def _whole_rules(rules: tuple[str, ...]) -> tuple[str, ...]:
    return tuple(rule for rule in rules if not is_partial(rule))


def _covers(rule: str, tool: str) -> bool:
    """`mcp__github` covers each of that server's tools."""
    rule = rule.casefold()
    tool = tool.casefold()
    return fnmatchcase(tool, rule) or (rule.startswith("mcp__") and tool.startswith(f"{rule}__"))


if __name__ == "__main__":
    called = json.load(sys.stdin)["tool_name"]
    if not Limits(*json.loads(sys.argv[1])).permits(called):
        print(refusal(called), file=sys.stderr)
        sys.exit(_BLOCK)
