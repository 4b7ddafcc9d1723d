"""A company whose agent is a function of the test, which may type commands."""

import json
import os
import subprocess
import sys

from orgos.features.gate.targets import GATE_MARK
from tests.plant import Plant


class Workshop(Plant):
    def perform(self, work, role="cto", code=0):
        """Run the role, with `work()` as all that its agent does. Gives the run's id."""

        def as_the_run(run):
            with self._monkeypatch.context() as patched:
                patched.setenv("ORGOS_RUN", run.id)
                return work()

        self.work = as_the_run
        return self.json("run", role, code=code)["id"]

    def do(self, *arguments, role="cto", code=0):
        """A command of the agent's."""
        return self.json(*arguments, "--as", role, code=code)

    def founder(self, *arguments, code=0):
        return self.json(*arguments, "--as", "founder", code=code)

    def gate(self, tool, **tool_input):
        """Put a call of the agent's to the gate, as its runner's hook does. Gives whether it may go ahead."""
        mark = self.root / ".orgos/runs" / os.environ["ORGOS_RUN"] / GATE_MARK
        call = json.dumps({"tool_name": tool, "tool_input": tool_input, "cwd": str(self.root)})
        argv = [
            sys.executable,
            "-m",
            "orgos",
            "gate",
            "hook",
            "--root",
            self.root,
            "--as",
            "cto",
            "--mark",
            mark,
        ]
        return subprocess.run(argv, input=call, text=True, capture_output=True, check=False).returncode == 0

    def founder_meanwhile(self, *arguments):
        """A command that the founder types while the run is going."""
        with self._monkeypatch.context() as patched:
            patched.delenv("ORGOS_RUN")
            child = self.spawn(*arguments, "--as", "founder")  # this process acts for the run
        child.communicate()
        assert child.returncode == 0

    def receipt(self, run):
        return self.json("runs", "show", run)["receipt"]

    def changed(self, run):
        return {file["path"]: file["change"] for file in self.receipt(run)["files"]}

    def undo(self, run, *options):
        """What was undone, and why each other thing was kept."""
        result = self.founder("runs", "undo", run, *options)
        kept = {entry["what"]: entry["why"] for entry in result["kept"]}
        assert "a payment" in kept.pop("anything outside")
        return {entry["what"] for entry in result["undone"]}, kept

    def files(self):
        """Each file with its content and its permissions, apart from orgos's own records."""
        found = {}
        for file in self.root.rglob("*"):
            path = str(file.relative_to(self.root))
            if path.startswith((".orgos/", "company/journal/")):
                continue
            if file.is_symlink():
                found[path] = file.readlink()
            elif file.is_file():
                found[path] = (file.read_bytes(), file.stat().st_mode)
        return found

    def git(self, *words, folder="."):
        identity = ("-c", "user.name=Ada", "-c", "user.email=ada@example.com")
        argv = ["git", *identity, "-C", self.root / folder, *words]
        return subprocess.run(argv, check=True, capture_output=True, text=True).stdout
