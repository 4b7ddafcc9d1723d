"""A tool call as the protocol describes it, put in the terms of a role's `tools` and of the gate."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import TypedDict

# The protocol says what kind of thing a call does, and has no common names for tools.
_TOOL_BY_KIND = {
    "execute": "Bash",
    "read": "Read",
    "search": "search_files",
    "fetch": "WebFetch",
    "edit": "edit_file",
    "delete": "delete_file",
    "move": "move_file",
}
_CHANGING_FILES = ("edit", "delete", "move")
HARMLESS_KINDS = ("read", "search", "think", "switch_mode")  # the gate has nothing to say about these


class HookInput(TypedDict):
    """What `orgos gate hook` reads."""

    tool_name: str
    tool_input: dict[str, object]
    cwd: str


@dataclass
class Call:
    """All that the agent has said of one call so far."""

    name: str  # its first title, which is the tool's own name where the agent gives no other
    title: str = ""
    kind: str = "other"
    status: str = "pending"
    input: dict[str, object] = field(default_factory=dict)
    files: dict[str, str] = field(default_factory=dict)  # each path, with what is written there if known
    output: str = ""
    has_asked: bool = False
    passed: list[HookInput] = field(default_factory=list)  # what the gate has let through

    @property
    def has_ended(self) -> bool:
        return self.status in ("completed", "failed")

    @property
    def is_only_announced(self) -> bool:
        """The model may still be writing its arguments. OpenCode gives a command's `cwd` ahead of them."""
        return self.status == "pending" and self.input.keys() <= {"cwd"} and not self.output

    def tool(self, servers: Iterable[str]) -> str:
        """Its name as a role's `tools` would have it. Each agent joins a server's and a tool's in its own way."""
        for server in sorted(servers, key=len, reverse=True):
            spelled = re.sub(r"[-_]", "[-_]", server)
            named = re.fullmatch(rf"(?:mcp_+)?{spelled}[-_/.]+([\w-]+)", self.name)
            # A title may be the model's own words, so a shell or an edit is never taken for a server's tool.
            if named and self.kind not in ("execute", *_CHANGING_FILES):
                return f"mcp__{server}__{named[1]}"
        return _TOOL_BY_KIND.get(self.kind) or self.name or "unnamed"

    def hook_inputs(self, tool: str, cwd: str) -> list[HookInput]:
        """One for each thing that the gate must judge. None at all if the agent does not say what it would do."""
        if isinstance(patch := self.input.get("patchText"), str):
            return [HookInput(tool_name="apply_patch", tool_input={"patch": patch}, cwd=cwd)]
        return [HookInput(tool_name=tool, tool_input=fields, cwd=cwd) for fields in self._inputs()]

    def _inputs(self) -> list[dict[str, object]]:
        if self.kind == "execute":
            return [dict(self.input)] if self.input.keys() & {"command", "cmd"} else []
        if self.kind not in _CHANGING_FILES:
            return [dict(self.input)]
        # In a move, any of the paths may be the one that goes and any the one that is overwritten.
        if self.kind == "move":
            return [{"source": path, "destination": path} for path in self.files]
        return [{"path": path, "content": content} for path, content in self.files.items()]
