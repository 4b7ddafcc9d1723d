"""One shape for the tool calls of Claude Code, Codex and OpenClaw."""

import json
import os
import re
from collections.abc import Mapping
from typing import NamedTuple

from orgos.features.gate.changes import Change, ChangeKind, patched_files

JsonObject = Mapping[str, object]

_SHELL_TOOLS = "bash shell exec exec_command local_shell shell_command monitor powershell".split()
_WRITE_TOOLS = ("write", "edit", "multiedit", "notebookedit")
_PATH_KEYS = ("file_path", "path", "notebook_path", "filePath", "file")
# Words in the name of any other tool that tell what it does.
_WRITING = set("write edit create append move rename copy patch replace insert save".split())
_MOVING = {"move", "rename"}
_DELETING = {"delete", "remove"}
_RUNNING = {"exec", "execute", "run", "shell", "bash", "command", "process", "terminal"}


class ToolCall(NamedTuple):
    tool: str
    text: str  # exactly what is asked for: the shell text, or the tool's name and its input
    cwd: str
    shell: str | None = None  # the shell text that it runs
    changes: tuple[Change, ...] = ()
    content: str = ""  # what it writes
    input: JsonObject | None = None  # of a tool that is not a shell

    @property
    def name_words(self) -> list[str]:
        """The words of the tool's own name: `mcp__github__deleteRepo` gives delete and repo."""
        own_name = self.tool.rpartition("__")[2]
        return [word.lower() for word in re.findall(r"[A-Z]?[a-z]+|[A-Z]+", own_name)]


def shell_call(text: str, cwd: str, tool: str = "Bash") -> ToolCall:
    return ToolCall(tool=tool, text=text, cwd=cwd, shell=text)


def read_call(payload: JsonObject) -> ToolCall:
    """Read a hook's payload. Raises ValueError if it does not say what would be done."""
    tool = _first_string(payload, "tool_name")
    if not tool:
        raise ValueError("the call has no tool_name")
    tool_input = payload.get("tool_input")
    # An input that is no object is taken for the command itself.
    fields = tool_input if isinstance(tool_input, dict) else {"command": tool_input}
    workdir = os.path.expanduser(_first_string(fields, "workdir", "cwd"))
    cwd = os.path.realpath(os.path.join(_first_string(payload, "cwd"), workdir))
    # In OpenClaw's code mode, `exec` runs a program that is not shell.
    if tool.lower() in _SHELL_TOOLS and payload.get("tool_kind") != "code_mode_exec":
        return shell_call(_shell_text(fields), cwd, tool)
    # The keys are sorted, because an approval covers only the very same text.
    arguments = json.dumps(fields, sort_keys=True, ensure_ascii=False)
    call = ToolCall(tool=tool, text=f"{tool} {arguments}", cwd=cwd, input=fields)
    if tool == "apply_patch":
        patch = _first_string(fields, "command", "input", "patch")
        # A new signal's header is looked for at the start of the content, so the patch's own is cut off.
        from_first_addition = patch.partition("\n+")[2]
        return call._replace(changes=_changes(patched_files(patch), "write"), content=from_first_addition)
    if tool.lower() in _WRITE_TOOLS and not _first_string(fields, *_PATH_KEYS):
        raise ValueError(f"the {tool} call names no file")
    return _with_effects(call, fields)


def _with_effects(call: ToolCall, fields: JsonObject) -> ToolCall:
    """Add what a file tool does, or an MCP tool whose name says that it is one or that it runs shell."""
    words = set(call.name_words)
    paths = [_first_string(fields, key) for key in (*_PATH_KEYS, "destination")]
    if words & _RUNNING and _first_string(fields, "command", "cmd"):
        return call._replace(shell=_shell_text(fields))
    if "repo" in fields:  # the path is in a repository on a server
        return call
    if words & _DELETING:
        return call._replace(changes=_changes(paths, "delete"))
    if words & _WRITING or call.tool.lower() in _WRITE_TOOLS:
        changes = _changes(paths, "write")
        if words & _MOVING:
            changes += _changes([_first_string(fields, "source")], "move")
        return call._replace(changes=changes, content=_first_string(fields, "content", "new_string"))
    return call


def _changes(paths: list[str], kind: ChangeKind) -> tuple[Change, ...]:
    # A tool that deletes or moves may take a whole folder.
    recursive = kind != "write"
    words = [os.path.expanduser(path) for path in paths if path]
    return tuple(Change(word=word, kind=kind, recursive=recursive) for word in words)


def _shell_text(fields: JsonObject) -> str:
    command = fields.get("command", fields.get("cmd"))
    if isinstance(command, list) and all(isinstance(word, str) for word in command):
        import shlex

        return shlex.join(command)
    if not isinstance(command, str):
        raise ValueError("the shell call has no command")
    return command


def _first_string(fields: JsonObject, *keys: str) -> str:
    """The value of the first of these keys that holds text, or ""."""
    for key in keys:
        value = fields.get(key)
        if isinstance(value, str) and value:
            return value
    return ""
