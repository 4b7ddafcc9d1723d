"""A role's `tools` and `disallowed_tools`, written in Claude Code's names and held on every CLI.

Run as a module, this is the hook that refuses a call. It starts for each one, so it imports little.
"""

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
}
# These only find or load other tools, each of which is judged when it is called.
FINDERS = ("ToolSearch", "tool_search", "tool_describe")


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
        allowed = self.allowed and tuple(rule for rule in self.allowed if "(" not in rule)
        return Limits(allowed, tuple(map(tool_of, self.denied)))

    def rounded_up(self) -> "Limits":
        """Whole tools only, for a CLI that applies the partial rules itself."""
        allowed = self.allowed and tuple(map(tool_of, self.allowed))
        return Limits(allowed, tuple(rule for rule in self.denied if "(" not in rule))


def tool_of(rule: str) -> str:
    return rule.partition("(")[0].strip()


def _covers(rule: str, tool: str) -> bool:
    """`mcp__github` covers each of that server's tools."""
    rule, tool = rule.casefold(), tool.casefold()
    return fnmatchcase(tool, rule) or (rule.startswith("mcp__") and tool.startswith(f"{rule}__"))


if __name__ == "__main__":
    called = json.load(sys.stdin)["tool_name"]
    if not Limits(*json.loads(sys.argv[1])).permits(called):
        print(f"Your role may not use the tool {called}. Do the work without it, or say so.", file=sys.stderr)
        sys.exit(2)
