import io
import json

import pytest


@pytest.fixture
def hook(monkeypatch):
    """Give the gate a shell command, or a tool and its input, in this process. Nothing is executed."""

    def call(office, given, *flags, tool="Bash", role="cto", **payload):
        given = {"command": given} if isinstance(given, str) else given
        payload = {"tool_name": tool, "tool_input": given, "cwd": str(office.root), **payload}
        monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(json.dumps(payload).encode())))
        return office.run("gate", "hook", *(["--as", role] if role else []), *flags, code=None)

    return call
