"""A company in a real folder, driven through the real command line."""

import io
import json
import os
import subprocess
import sys
import textwrap
from contextlib import redirect_stderr, redirect_stdout
from datetime import datetime, timedelta
from typing import NamedTuple

from orgos import opening
from orgos.cli.main import run

ORGOS = [sys.executable, "-m", "orgos"]
FILES = {
    "company/COMPANY-STATE.md": "# Board\nStage: beta.\n",
    "company/company.yaml": "name: Acme\ntimezone: UTC\n",
    "company/context/identity.md": "The founder builds calendars.\n\n- Simple over complex.\n",
    "company/context/annual-plan.md": "Reach 500 organisers.\n",
    "protocols/knowledge-base.md": "Search before you write.\n",
    "roles/cpo.md": "You decide what gets built.\n",
    "roles/cto.md": "You build it.\n",
    "roles/cmo.md": "You announce it.\n",
    "roles/growth/growth-lead.md": "---\nreports_to: cmo\n---\nYou find users.\n",
    "roles/growth/analyst.md": "---\nreports_to: growth-lead\n---\nYou read the numbers.\n",
}


class Result(NamedTuple):
    code: int
    out: str
    err: str


class Office:
    def __init__(self, root, monkeypatch):
        self.root, self._monkeypatch = root, monkeypatch
        root.mkdir(parents=True, exist_ok=True)
        monkeypatch.chdir(root)
        self.at("2026-04-06T09:00:00+00:00")

    def furnish(self):
        for path, text in FILES.items():
            self.write(path, text)
        return self

    @property
    def company(self):
        return opening.open_company(self.root)

    def at(self, time):
        """Set the clock, for child processes too; None gives back the real one."""
        self.now = time and datetime.fromisoformat(time if "+" in time else f"{time}+00:00")
        self._monkeypatch.setenv("ORGOS_NOW", self.now.isoformat() if time else "")

    def later(self, **delta):
        self.at((self.now + timedelta(**delta)).isoformat())

    def write(self, path, text):
        file = self.root / path
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(text if isinstance(text, bytes) else textwrap.dedent(text).encode())
        return file

    def append(self, path, text):
        self.write(path, self.read(path) + textwrap.dedent(text))

    def read(self, path):
        return (self.root / path).read_bytes().decode()

    def agent(self, source):
        """Make a Python script the default runner. It has `boot`, `role`, and `orgos(*arguments)` for JSON."""
        prelude = f"""\
            import json, os, subprocess, sys, time
            boot, role = sys.stdin.read(), os.environ["ORGOS_ROLE"]
            def orgos(*arguments):
                return json.loads(subprocess.run([*{ORGOS!r}, *arguments, "--json"], stdout=-1).stdout)
        """
        self.write("agent.py", textwrap.dedent(prelude) + textwrap.dedent(source))
        if "\nrunners:" not in self.read("company/company.yaml"):
            self.append("company/company.yaml", "runners:\n")
        runner = f"\nrunners:\n  default: {{kind: command, command: [{sys.executable}, agent.py]}}"
        if runner not in self.read("company/company.yaml"):
            self.write(
                "company/company.yaml", self.read("company/company.yaml").replace("\nrunners:", runner)
            )

    def run(self, *arguments, code=0):
        """In this process, which is quick. Fails the test on another exit code, unless `code` is None."""
        out, err = io.StringIO(), io.StringIO()
        os.chdir(self.root)
        with redirect_stdout(out), redirect_stderr(err):
            result = Result(run([str(argument) for argument in arguments]), out.getvalue(), err.getvalue())
        assert code in (None, result.code), result
        return result

    def json(self, *arguments, code=0):
        return json.loads(self.run(*arguments, "--json", code=code).out)

    def refused(self, *arguments):
        return self.run(*arguments, code=1).err

    def act(self, role, *arguments, code=0):
        """Boot as a role (the founder needs no boot), and return the command's JSON."""
        if role != "founder":
            self.run("boot", role)
        return self.json(*arguments, "--as", role, code=code)

    def send(self, to, title="Hello", *options):
        return self.json("signal", "send", "--to", to, "--title", title, *options)["id"]

    def signals(self, *options):
        return {signal["id"]: signal for signal in self.json("signal", "list", *options)}

    def spawn(self, *arguments, **options):
        """As a process of its own."""
        pipes = {
            "stdin": subprocess.DEVNULL,
            "stdout": subprocess.PIPE,
            "stderr": subprocess.PIPE,
            "text": True,
        }
        return subprocess.Popen([*ORGOS, *map(str, arguments)], **{"cwd": self.root} | pipes | options)

    def events(self, name=None):
        files = sorted((self.root / "company/journal").glob("*/*.jsonl"))
        events = [json.loads(line) for file in files for line in file.read_text().split("\n") if line]
        return sorted((e for e in events if name in (None, e["event"])), key=lambda e: (e["n"], e["id"]))

    def tree(self):
        """Every byte outside .orgos/, to show that a command changed nothing."""
        files = (file for file in self.root.rglob("*") if file.is_file() and ".orgos" not in file.parts)
        return {str(file.relative_to(self.root)): file.read_bytes() for file in files}
