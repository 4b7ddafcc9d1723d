"""An MCP server that reads and searches files. Codex has no such tools, and reads through its shell alone.

A role that may read and may not run commands gets this. Its arguments name the tools to offer.
"""

import glob
import os
import subprocess
import sys
from itertools import islice
from pathlib import Path

from mcp.server import MCPServer
from mcp.server.mcpserver.exceptions import ToolError
from mcp.types import ToolAnnotations

_LONGEST_ANSWER = 30_000  # characters
_SEARCH_SECONDS = 60
_GREP_FAILED = 2  # 1 only means that nothing matched


def read(path: str, first_line: int = 1, lines: int = 500) -> str:
    """Read a text file, with the number of each line."""
    file = Path(os.path.expanduser(path))  # noqa: PTH111 - Path raises for an unknown user
    if not file.is_file():
        raise ToolError(f"{path} is not a file.")
    start = max(first_line, 1) - 1
    try:
        with file.open(encoding="utf-8", errors="replace") as content:
            numbered = islice(enumerate(content, start=1), start, start + max(lines, 1))
            return _bounded("".join(f"{number}\t{line}" for number, line in numbered))
    except OSError as error:
        raise ToolError(f"{path} cannot be read: {error.strerror}.") from None


def grep(pattern: str, path: str = ".") -> str:
    """Find the lines that match an extended regular expression, in a file or all through a folder."""
    argv = ["grep", "-rnIE", "--exclude-dir=.git", "-e", pattern, "--", path]
    try:
        found = subprocess.run(
            argv, stdin=subprocess.DEVNULL, capture_output=True, timeout=_SEARCH_SECONDS, check=False
        )
    except subprocess.TimeoutExpired:
        raise ToolError("The search took too long. Give a smaller folder.") from None
    if found.returncode == _GREP_FAILED and not found.stdout:
        raise ToolError(_bounded(found.stderr.decode(errors="replace")))
    return _bounded(found.stdout.decode(errors="replace"))


def find(pattern: str) -> str:
    """List the files whose paths match a glob, such as `docs/**/*.md`."""
    paths = glob.glob(pattern, recursive=True)  # noqa: PTH207 - Path.glob takes no absolute pattern
    return _bounded("\n".join(sorted(paths)))


def _bounded(answer: str) -> str:
    if len(answer) > _LONGEST_ANSWER:
        return f"{answer[:_LONGEST_ANSWER]}\n[Cut here. Ask for less.]"
    return answer or "Nothing found."


if __name__ == "__main__":
    server = MCPServer("files", instructions="Read and search files with these tools. You have no shell.")
    for tool in (read, grep, find):
        if tool.__name__ in sys.argv[1:]:
            server.add_tool(tool, annotations=ToolAnnotations(read_only_hint=True))
    server.run()
