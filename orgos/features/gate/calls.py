"""One shape for the tool calls of Claude Code, Codex and OpenClaw."""

import json
import os
import re
from typing import Any, NamedTuple

from orgos.features.gate.changes import Change, patched

_SHELL_TOOLS = (
    "bash",
    "shell",
    "exec",
    "exec_command",
    "local_shell",
    "shell_command",
    "monitor",
    "powershell",
)
_WRITE_TOOLS = ("write", "edit", "multiedit", "notebookedit")
_PATH_KEYS = ("file_path", "path", "notebook_path", "filePath", "file")
_WRITING = {
    "write",
    "edit",
    "create",
    "append",
    "move",
    "rename",
    "copy",
    "patch",
    "replace",
    "insert",
    "save",
}
_DELETING = {"delete", "remove"}
_RUNNING = {"exec", "execute", "run", "shell", "bash", "command", "process", "terminal"}


class Call(NamedTuple):
    tool: str
    text: str  # exactly what is asked for: the shell text, or the tool's name and its input
    cwd: str
    shell: str | None = None  # the shell text that it runs
    changes: tuple[Change, ...] = ()
    content: str = ""  # what it writes
    input: dict[str, Any] | None = None  # of a tool that is not a shell

    @property
    def verbs(self) -> list[str]:
        """The words of the tool's own name: `mcp__github__deleteRepo` gives delete and repo."""
        return [word.lower() for word in re.findall(r"[A-Z]?[a-z]+|[A-Z]+", self.tool.rpartition("__")[2])]


def shell_call(text: str, cwd: str) -> Call:
    return Call("Bash", text, cwd, shell=text)


def read_call(payload: dict[str, Any]) -> Call:
    """Read a hook's payload. Raises ValueError if it does not say what would be done."""
    tool, given = payload.get("tool_name"), payload.get("tool_input")
    if not tool or not isinstance(tool, str):
        raise ValueError("the call has no tool_name")
    fields = given if isinstance(given, dict) else {"command": given}
    cwd = os.path.join(_string(payload, "cwd"), os.path.expanduser(_string(fields, "workdir", "cwd")))
    cwd = os.path.realpath(cwd)
    if tool.lower() in _SHELL_TOOLS and payload.get("tool_kind") != "code_mode_exec":
        return shell_call(_shell_text(fields), cwd)._replace(tool=tool)
    call = Call(tool, f"{tool} {json.dumps(fields, sort_keys=True, ensure_ascii=False)}", cwd, input=fields)
    if tool == "apply_patch":
        patch = _string(fields, "command", "input", "patch")
        return call._replace(changes=_changes(patched(patch), "write"), content=patch.partition("\n+")[2])
    if tool.lower() in _WRITE_TOOLS and not _string(fields, *_PATH_KEYS):
        raise ValueError(f"the {tool} call names no file")
    return _other(call, fields)


def _other(call: Call, fields: dict[str, Any]) -> Call:
    """A file tool, or an MCP tool whose name says that it is one or that it runs shell."""
    verbs = set(call.verbs)
    paths = [_string(fields, key) for key in (*_PATH_KEYS, "destination")]
    if verbs & _RUNNING and _string(fields, "command", "cmd"):
        return call._replace(shell=_shell_text(fields))
    if "repo" in fields:  # the path is in a repository on a server
        return call
    if verbs & _DELETING:
        return call._replace(changes=_changes(paths, "delete"))
    if verbs & _WRITING or call.tool.lower() in _WRITE_TOOLS:
        moved = _changes([_string(fields, "source")], "move") if verbs & {"move", "rename"} else ()
        return call._replace(
            changes=_changes(paths, "write") + moved, content=_string(fields, "content", "new_string")
        )
    return call


def _changes(paths: list[str], kind: str) -> tuple[Change, ...]:
    return tuple(Change(os.path.expanduser(path), kind, kind != "write") for path in paths if path)


def _shell_text(fields: dict[str, Any]) -> str:
    command = fields.get("command", fields.get("cmd"))
    if isinstance(command, list) and all(isinstance(word, str) for word in command):
        import shlex

        return shlex.join(command)
    if not isinstance(command, str):
        raise ValueError("the shell call has no command")
    return command


def _string(fields: dict[str, Any], *keys: str) -> str:
    return next((value for key in keys if isinstance(value := fields.get(key), str) and value), "")
