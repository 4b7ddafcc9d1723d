"""Paperclip's side: its server with the embedded Postgres, its command line, and its HTTP API."""

import json
import os
import pwd
import subprocess
import tempfile
import urllib.parse
import urllib.request
from pathlib import Path
from typing import IO, Any

from benchmarks.company import ROLES, write
from benchmarks.paperclip import processes
from benchmarks.paperclip.workload import AGENT_SCRIPT, Item

COMMAND_LIST_LIMIT = 500  # its command line shows no more, and has no option to
API_LIST_LIMIT = 1000
UNPRIVILEGED_USER = "nobody"
LOG_TAIL = 3000  # characters

# Nothing may leave the machine.
OFFLINE = {
    "PAPERCLIP_TELEMETRY_DISABLED": "1",
    "PAPERCLIP_UPDATE_CHECK": "0",
    "PAPERCLIP_ANNOUNCEMENTS_ENABLED": "false",
}


class Paperclip:
    name = "Paperclip"

    def __init__(self, folder: Path, install: Path) -> None:
        """`folder` becomes its home, and `install` is what install.sh made."""
        self.folder = folder
        self.server: subprocess.Popen | None = None
        self._install = install
        self._port = processes.free_port()
        self._url = f"http://{processes.LOOPBACK}:{self._port}"
        self._company = ""
        self._agent_ids: dict[str, str] = {}
        # Its Postgres refuses to run as root.
        self._user = pwd.getpwnam(UNPRIVILEGED_USER) if os.geteuid() == 0 else None

    def fill(self, items: list[Item]) -> None:
        self._furnish_home()
        self.start()
        self._company = self._request("POST", "companies", {"name": "Benchmark"})["id"]
        for role in ROLES:
            script = {"command": "/bin/sh", "args": ["agent.sh", role], "cwd": str(self.folder)}
            agent = {"name": role, "adapterType": "process", "adapterConfig": script}
            self._agent_ids[role] = self._request("POST", f"companies/{self._company}/agents", agent)["id"]
        for item in items:
            self.add_by_call(item)

    def start(self) -> None:
        """Return once it says that it is healthy."""
        with (self.folder / "server.log").open("w") as log:
            self.server = self._launch(["run"], output=log)
        processes.wait_until(self._is_ready, "Paperclip to start")

    def stop(self) -> None:
        if self.server:
            processes.stop(self.server)

    def list_by_command(self, agent: str = "") -> list[dict]:
        only = ["--assignee-agent-id", self._agent_ids[agent]] if agent else []
        return json.loads(self._issue_command("list", "--json", *only))

    def add_by_command(self, item: Item) -> None:
        text = ["--title", item.title, "--description", item.body]
        terms = ["--priority", item.priority, "--status", _status(item)]
        self._issue_command("create", "--assignee-agent-id", self._agent_ids[item.agent], *terms, *text)

    def list_by_call(self, agent: str) -> list[dict]:
        return self.list_issues(assigneeAgentId=self._agent_ids[agent])

    def add_by_call(self, item: Item) -> str:
        issue = {
            "title": item.title,
            "description": item.body,
            "priority": item.priority,
            "status": _status(item),
            "assigneeAgentId": self._agent_ids[item.agent],
        }
        return self._request("POST", f"companies/{self._company}/issues", issue)["id"]

    def list_issues(self, **filters: object) -> list[dict]:
        query = urllib.parse.urlencode({"limit": API_LIST_LIMIT, **filters})
        return self._request("GET", f"companies/{self._company}/issues?{query}")

    def list_everything(self) -> list[dict]:
        issues = []
        while page := self.list_issues(offset=len(issues)):
            issues += page
        return issues

    def close(self, item_id: str, agent: str) -> None:
        self._request("PATCH", f"issues/{item_id}", {"status": "done"})

    def _furnish_home(self) -> None:
        """Its defaults, but for the ports: on its usual ones it would find the user's own Paperclip."""
        settings = {
            "$meta": {"version": 1, "updatedAt": "2026-01-01T00:00:00Z", "source": "onboard"},
            "database": {"embeddedPostgresPort": processes.free_port()},
            "logging": {"mode": "file"},
            "server": {"bind": "loopback", "host": processes.LOOPBACK, "port": self._port},
        }
        write(self.folder, ".paperclip/instances/default/config.json", json.dumps(settings))
        write(self.folder, "agent.sh", AGENT_SCRIPT)
        if self._user:
            for path in (self.folder, *self.folder.rglob("*")):
                os.chown(path, self._user.pw_uid, self._user.pw_gid)

    def _is_ready(self) -> bool:
        if self.server.poll() is not None:
            log = (self.folder / "server.log").read_text()
            raise SystemExit(f"{log[-LOG_TAIL:]}\nPaperclip did not start.")
        try:
            return self._request("GET", "health")["status"] == "ok"
        except OSError:  # refused, or reset while it tries whether the port is free
            return False

    def _request(self, method: str, route: str, body: dict | None = None) -> Any:
        request = urllib.request.Request(
            f"{self._url}/api/{route}",
            method=method,
            data=json.dumps(body).encode() if body else None,
            headers={"Content-Type": "application/json"},
        )
        with urllib.request.urlopen(request) as response:
            return json.load(response)

    def _issue_command(self, *arguments: str) -> str:
        """Through a file, because Node can exit before a pipe has taken a long list."""
        where = ["--api-base", self._url, "--company-id", self._company]
        with tempfile.TemporaryFile("w+") as output:
            status = self._launch(["issue", *arguments, *where], output).wait()
            output.seek(0)
            printed = output.read()
        assert status == 0, printed
        return printed

    def _launch(self, arguments: list[str], output: IO[str]) -> subprocess.Popen:
        node = self._install / "node/bin/node"
        program = self._install / "node_modules/paperclipai/dist/index.js"
        environment = {"PATH": f"{node.parent}:{os.defpath}", "HOME": str(self.folder), **OFFLINE}
        identity = {}
        if self._user:
            identity = {"user": self._user.pw_uid, "group": self._user.pw_gid, "extra_groups": []}
        try:
            return subprocess.Popen(
                [node, program, *arguments],
                cwd=self.folder,
                env=environment,
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=output,
                **identity,
            )
        except PermissionError:
            raise SystemExit(
                f"Paperclip's user cannot run {node}. Under root that user is {UNPRIVILEGED_USER}: "
                "give --install a folder that all users can read."
            ) from None


def _status(item: Item) -> str:
    """An assigned issue starts its agent unless it is in the backlog. In orgos only a critical signal does."""
    return "todo" if item.priority == "critical" else "backlog"
