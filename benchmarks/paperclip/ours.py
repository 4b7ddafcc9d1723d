"""orgos's side: `orgos serve` with its dashboard, the command line, and the MCP server."""

import json
import subprocess
import time
import urllib.request
from pathlib import Path

from benchmarks.company import ORGOS, furnish, orgos, write
from benchmarks.mcp_calls import Session
from benchmarks.paperclip import processes
from benchmarks.paperclip.workload import AGENT_SCRIPT, Item

SETTINGS = """timezone: UTC
runners: {default: {command: [sh, -c, 'exec sh agent.sh "$ORGOS_ROLE"']}}
"""
MCP_LIST_LIMIT = 200  # the most that it allows


class Orgos:
    name = "orgos"

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.server: subprocess.Popen | None = None
        self.mcp: Session | None = None

    def fill(self, items: list[Item]) -> None:
        furnish(self.folder)
        write(self.folder, "agent.sh", AGENT_SCRIPT)
        write(self.folder, "company/company.yaml", SETTINGS)
        # The jobs move to a day that is not today, so that no slot disturbs the measurement.
        other_day = (time.gmtime().tm_wday + 4) % 7
        jobs = (self.folder / "protocols/schedules.yaml").read_text()
        write(self.folder, "protocols/schedules.yaml", jobs.replace("* * *", f"* * {other_day}"))
        for number, item in enumerate(items):
            header = f"to: {item.agent}\nfrom: founder\npriority: {item.priority}"
            write(self.folder, f"signals/s{number}.md", f"---\n{header}\n---\n# {item.title}\n{item.body}\n")
        orgos(self.folder, "state", "refresh")

    def start(self) -> None:
        """Return once the dashboard has served its first page."""
        self.server = subprocess.Popen(
            [ORGOS, "serve", "--dashboard", "--port", "0"],
            cwd=self.folder,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            text=True,
        )
        link = self.server.stdout.readline().removeprefix("Dashboard:").strip()
        if not link:
            raise SystemExit("`orgos serve --dashboard` did not start. It needs the extra `web`.")
        browser = urllib.request.build_opener(urllib.request.HTTPCookieProcessor())
        with browser.open(link) as page:
            page.read()

    def stop(self) -> None:
        if self.server:
            processes.stop(self.server)

    def list_by_command(self, agent: str = "") -> list[dict]:
        only = ["--for", agent] if agent else []
        return json.loads(orgos(self.folder, "signal", "list", "--json", *only))

    def add_by_command(self, item: Item) -> None:
        text = ["--title", item.title, "--body", item.body]
        orgos(self.folder, "signal", "send", "--to", item.agent, "--priority", item.priority, *text)

    def list_by_call(self, agent: str) -> list[dict]:
        return self.mcp.call("signal_list", recipient=agent, limit=MCP_LIST_LIMIT)["signals"]

    def add_by_call(self, item: Item) -> str:
        sent = self.mcp.call(
            "signal_send", to=item.agent, title=item.title, body=item.body, priority=item.priority
        )
        return sent["id"]

    def list_everything(self) -> list[dict]:
        return self.list_by_command()

    def close(self, item_id: str, agent: str) -> None:
        orgos(self.folder, "signal", "done", item_id, "--as", agent)
