"""An agent's calls over MCP, among 1,000 signals or tasks: python -m benchmarks.mcp_calls

A time runs from writing the request to the server's standard input to reading its answer.
"""

import json
import statistics
import subprocess
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from benchmarks import tasks
from benchmarks.company import ORGOS, build

TARGET = 15  # milliseconds
CALLS = 21
ITEMS = 1000


class Session:
    def __init__(self, server: subprocess.Popen) -> None:
        self._server = server
        self._requests = 0
        client = {"name": "benchmark", "version": "1"}
        self._ask("initialize", {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": client})
        self._send({"method": "notifications/initialized"})
        self.milliseconds("boot")

    def milliseconds(self, tool: str, **arguments: object) -> float:
        began = time.perf_counter()
        result = self._ask("tools/call", {"name": tool, "arguments": arguments})
        assert not result.get("isError"), result
        return (time.perf_counter() - began) * 1000

    def call(self, tool: str, **arguments: object) -> dict:
        result = self._ask("tools/call", {"name": tool, "arguments": arguments})
        assert not result.get("isError"), result
        return json.loads(result["content"][0]["text"])

    def _ask(self, method: str, parameters: dict) -> dict:
        self._requests += 1
        self._send({"id": self._requests, "method": method, "params": parameters})
        return json.loads(self._server.stdout.readline())["result"]

    def _send(self, message: dict) -> None:
        print(json.dumps({"jsonrpc": "2.0", **message}), file=self._server.stdin, flush=True)


@contextmanager
def session(root: Path) -> Iterator[Session]:
    argv = [ORGOS, "mcp", "--as", "product-1"]
    with subprocess.Popen(argv, cwd=root, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as server:
        yield Session(server)


def report(agent: Session, tool: str, **arguments: object) -> None:
    first, *later = (agent.milliseconds(tool, **arguments) for _ in range(CALLS + 1))
    print(f"MCP {tool:12}{statistics.median(later):6.1f} ms (the first time {first:.0f}; target {TARGET})")


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        with session(build(Path(folder, "signals"), signals=ITEMS)) as agent:
            report(agent, "signal_list")
            report(agent, "signal_send", to="growth-1", title="One more")
        root = Path(folder, "tasks")
        tasks.for_orgos(root, tasks.make(ITEMS))
        time.sleep(2.1)  # a file is trusted by its stamp only once it is two seconds old
        with session(root) as agent:
            report(agent, "task_claim")


if __name__ == "__main__":
    main()
