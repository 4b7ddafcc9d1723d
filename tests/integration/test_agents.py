"""The real, pinned Claude Code, Codex, OpenClaw and OpenCode, each against the scripted model."""

import json
import os
import shutil
import signal
import socket
import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path
from unittest.mock import ANY

import pytest

from orgos.files import lock, times
from tests.adapters.agents.contract import Contract, holding, until
from tests.integration.model_server import OUTPUT_TOKENS, Call, Refusal, code

pytestmark = pytest.mark.integration

ECHO_SERVER = """\
import os, sys
from mcp.server import MCPServer

server = MCPServer("echo")

@server.tool()
def greet() -> str:
    return f"{os.environ['GREETING']} {os.environ['ECHO_NAME']}"

server.run(transport="streamable-http", host="127.0.0.1", port=int(sys.argv[1])) if sys.argv[1:] else server.run()
"""


def cli(bench, *argv, given="Hello."):
    """Run a CLI as a person would, with no orgos around it."""
    options = {"env": bench.env, "cwd": bench.workdir, "capture_output": True, "text": True}
    done = subprocess.run(argv, input=given, check=False, **options)
    assert done.returncode == 0, (done.stdout, done.stderr)
    return done.stdout


def precious(bench):
    return bench.office.write(f"{bench.workdir}/data/customers.csv", "ada\n")


def runner_findings(bench):
    out, _ = bench.office.spawn("doctor", "--json", env=bench.env).communicate()
    return [
        (it["status"], it["message"]) for it in json.loads(out)["checks"] if it["name"] == "runner default"
    ]


class RealCli(Contract):
    mcp_name = "mcp__{}__{}"

    def test_a_held_command_runs_once_after_approval_and_is_then_held_again(self, bench):
        file = precious(bench)
        assert bench.run("rm -r data")["data"]["gate"] == "loaded"
        assert file.exists()
        (decision,) = bench.orgos("decision", "list")
        bench.orgos("decision", "approve", decision["id"], "--as", "founder")

        bench.run(
            "rm -r data", "test -e data || touch gone; mkdir -p data; echo bob > data/new.csv", "rm -r data"
        )
        assert (bench.workdir / "gone").exists()
        assert (bench.workdir / "data/new.csv").exists()
        assert [it["id"] != decision["id"] for it in bench.orgos("decision", "list")] == [True]

    def test_its_receipt_names_its_edit_and_the_call_that_was_held(self, bench):
        file = precious(bench)
        run = bench.run("echo bob >> data/customers.csv", "rm -r data")
        shown = bench.orgos("runs", "show", run["id"], "--diff")
        changes = [(it["path"], it["change"]) for it in shown["receipt"]["files"]]
        assert ("../my app/data/customers.csv", "changed") in changes
        assert " ada\n+bob\n" in shown["diff"]
        assert shown["receipt"]["held"] == [it["id"] for it in bench.orgos("decision", "list")] != []

        bench.orgos("runs", "undo", run["id"], "--as", "founder")
        assert (file.read_text(), bench.orgos("decision", "list")) == ("ada\n", [])

    def test_its_receipt_doubts_a_change_that_none_of_its_calls_names(self, bench):
        (bench.workdir / "build.sh").write_text("echo built > built.txt\n")
        run = bench.run("echo new > named.txt", "sh build.sh")
        files = bench.orgos("runs", "show", run["id"])["receipt"]["files"]
        assert {it["path"]: bool(it["doubt"]) for it in files} == {
            "../my app/named.txt": False,
            "../my app/built.txt": True,
        }

    def test_a_role_without_a_shell_works_through_its_mcp_servers(self, bench):
        script = bench.office.write("echo_server.py", ECHO_SERVER)
        bench.env["ECHO_NAME"] = "from-the-environment"
        echo = {
            "command": sys.executable,
            "args": [str(script)],
            "env": {"GREETING": "hi", "ECHO_NAME": "${ECHO_NAME}"},
        }
        bench.configure({"tools": "Read, Grep", "mcp_servers": ["echo"]}, mcp_servers={"echo": echo})
        waiting = bench.office.send("cto")
        run = bench.run(
            "touch forbidden",
            Call(self.mcp_name.format("echo", "greet"), {}),
            Call(self.mcp_name.format("orgos", "signal_done"), {"id": waiting}),
        )
        assert not (bench.workdir / "forbidden").exists()
        assert not bench.model.tools() & {"Bash", "bash", "exec", "exec_command"}
        assert "hi from-the-environment" in bench.model.heard()
        assert bench.office.json("signal", "show", waiting)["state"] == "done"
        assert "warnings" not in run["data"]


class Hooked(RealCli):
    """The two that share a hook format, and start quickly."""

    def test_three_turns_of_talk_and_the_third_prompt_holds_the_first_two(self, bench):
        def talk(words, last_words, *script):
            bench.model.play(*script)
            bench.model.answer = last_words
            return bench.orgos("talk", "cto", words, "--as", "founder")

        first = talk("Draft a line on the feed", "LONG-DRAFT")
        # As step 7 teaches it: with no --root and no --as.
        waiting = "orgos signal list --for cto | tail -1 | cut -d' ' -f1"
        second = talk("Make it briefer", "I have replied.", f"orgos signal reply $({waiting}) SHORT-DRAFT")
        third = talk("Which is better?", "The second.")
        assert [turn["reply"] for turn in (first, second, third)] == [
            "LONG-DRAFT",
            "SHORT-DRAFT",
            "The second.",
        ]
        assert first["thread"] == second["thread"] == third["thread"]
        earlier = ("Draft a line on the feed", "LONG-DRAFT", "Make it briefer", "SHORT-DRAFT")
        assert all(f"> {words}" in bench.model.heard() for words in earlier)

    def test_a_lapsed_login_passes_the_run_to_the_fallback(self, bench):
        bench.configure(runner={"fallback": "spare"})
        settings = json.loads(bench.office.read("company/company.yaml"))
        settings["runners"]["spare"] = {"command": ["echo", "Stood in."]}
        bench.office.write("company/company.yaml", json.dumps(settings))
        error = {"type": "authentication_error", "message": "Incorrect API key provided"}
        bench.model.refusal = Refusal(401, {"type": "error", "error": error}, {})
        assert bench.run()["output"] == "Stood in."
        assert [brake["id"] for brake in bench.orgos("status")["brakes"]] == ["login:runner:default"]

    def test_the_doctor_finds_that_it_is_not_logged_in(self, bench):
        assert runner_findings(bench) == [("ok", ANY)]
        del bench.env["ANTHROPIC_API_KEY"]
        Path(bench.env["HOME"], ".codex/config.toml").write_text("")
        ((status, message),) = runner_findings(bench)
        assert (status, "is not logged in. Run: " in message) == ("error", True)

    def test_a_run_without_the_gate_is_flagged(self, bench):
        bench.configure(runner={"args": self.without_hooks})
        assert bench.run("true")["data"]["gate"] == "missing"
        assert "The gate did not load" in bench.office.run("brief").out

    def test_a_lost_conversation_is_begun_again_and_reported(self, bench):
        bench.configure({"resume": True})
        bench.run()
        shutil.rmtree(f"{bench.env['HOME']}/{self.conversations}")
        assert "began a new one" in bench.run()["data"]["warnings"][0]

    def test_a_run_that_is_stopped_still_has_its_tokens(self, bench):
        bench.model.play(holding(held := bench.workdir / "held"))
        with bench.office.spawn("run", "cto", env=bench.env) as scheduler:
            until(lambda: lock.is_held(held))
            scheduler.terminate()
        (run,) = bench.orgos("runs")
        assert (run["outcome"], run["tokens"] >= 1000) == ("interrupted", True)

    def test_an_mcp_server_over_http(self, bench):
        with socket.create_server(("127.0.0.1", 0)) as free:
            port = free.getsockname()[1]
        bench.env["ECHO_TOKEN"] = "dummy"
        echo = {"url": f"http://127.0.0.1:{port}/mcp", "token_env": "ECHO_TOKEN"}
        bench.configure({"mcp_servers": "echo"}, mcp_servers={"echo": echo})
        argv = [sys.executable, bench.office.write("echo_server.py", ECHO_SERVER), str(port)]
        env = {"GREETING": "hi", "ECHO_NAME": "over-http"}
        with subprocess.Popen(argv, env=env, stderr=subprocess.PIPE, text=True) as server:
            try:
                assert any("running on" in line for line in server.stderr)
                bench.run(Call(self.mcp_name.format("echo", "greet"), {}))
            finally:
                server.kill()
        assert "hi over-http" in bench.model.heard()

    def test_a_role_commits_in_its_worktree(self, bench):
        git = "git -c user.name=t -c user.email=t@example.com"
        cli(bench, "sh", "-c", f"git init -q && {git} commit -q --allow-empty -m Start")
        bench.configure({"isolation": "worktree"})
        run = bench.run(f"echo new > feed.py && git add feed.py && {git} commit -m Feed")
        assert cli(bench, "git", "show", f"{run['data']['branch']}:feed.py") == "new\n"
        assert not (bench.workdir / "feed.py").exists()

    def test_an_installed_gate_boots_a_persons_session_and_stays_out_of_runs(self, bench):
        file = precious(bench)
        bench.office.write("roles/cmo.md", "You announce it.\n" + "A long line of the role.\n" * 600)
        bench.orgos("gate", "install", self.kind, "--role", "cmo", "--dir", bench.workdir)
        bench.model.play("touch ordinary", "rm -r data")
        cli(bench, *self.by_hand(bench))
        assert all(text in bench.model.heard() for text in ("You announce it.", "[Cut here.", "boots/cmo.md"))
        assert (bench.workdir / "ordinary").exists()
        assert file.exists()
        assert len(bench.orgos("decision", "list")) == (self.kind == "codex"), "Claude Code asks instead"
        bench.run()
        assert "You announce it." not in bench.model.heard()


class TestClaude(Hooked):
    kind, without_hooks, conversations = "claude", ["--bare"], ".claude/projects"

    def by_hand(self, bench):
        return "claude", "-p", "--permission-mode", "default", "--allowedTools", "Bash"

    def test_file_tools_write_to_the_workdir_and_the_company_and_nowhere_else(self, bench):
        root = bench.office.root
        paths = [
            bench.workdir / "a.md",
            root / "company/inbox/b.md",
            root / "roles/c.md",
            root.parent / "d.md",
        ]
        bench.run(*(Call("Write", {"file_path": str(path), "content": "x"}) for path in paths))
        assert [path.exists() for path in paths] == [True, True, False, False]

    def test_a_subscriptions_limit_gives_its_own_reset_time(self, bench):
        del bench.env["ANTHROPIC_API_KEY"]
        bench.env["CLAUDE_CODE_OAUTH_TOKEN"], reset = "dummy", int(time.time()) + 4 * 3600
        limit = {"status": "rejected", "reset": str(reset), "representative-claim": "five_hour"}
        headers = {f"anthropic-ratelimit-unified-{name}": value for name, value in limit.items()}
        error = {"type": "error", "error": {"type": "rate_limit_error", "message": "Error"}}
        bench.model.refusal = Refusal(429, error, headers)
        assert times.from_iso(bench.run(code=1)["data"]["quota_until"]) == reset

    def test_a_budget_stops_it_midway(self, bench):
        bench.configure(budgets={"run": {"usd": 0.01}})
        bench.model.input_tokens = 50_000
        run = bench.run("true", "true", "touch too-late", code=1)
        assert "budget" in run["reason"].lower()
        assert not (bench.workdir / "too-late").exists()

    def test_hands_a_job_down_and_gets_the_result(self, bench):
        bench.office.write("roles/intern.md", "---\nreports_to: cto\n---\nYou help.\n")
        bench.run('test "$ORGOS_ROLE" = intern || orgos run intern --prompt Count. > result.txt')
        assert (bench.workdir / "result.txt").read_text() == "All done.\n"


class TestCodex(Hooked):
    kind, without_hooks, conversations = "codex", ["-c", "features.hooks=false"], ".codex/sessions"
    mcp_name = "mcp__{}__{}"
    spawn = Call("collaboration.spawn_agent", {"task_name": "helper", "message": "Help."})

    def by_hand(self, bench):
        trusted = f'projects={{{json.dumps(str(bench.workdir))}={{trust_level="trusted"}}}}'
        flags = ("--skip-git-repo-check", "--dangerously-bypass-hook-trust", "--sandbox", "workspace-write")
        return "codex", "exec", *flags, "-c", trusted, "-"

    def test_a_subscriptions_limit_gives_its_own_reset_time(self, bench):
        reset = int(time.time()) + 30 * 3600
        bench.model.refusal = Refusal(429, {"error": {"type": "usage_limit_reached", "resets_at": reset}}, {})
        assert 0 <= times.from_iso(bench.run(code=1)["data"]["quota_until"]) - reset <= 60

    def test_its_default_model_calls_tools_from_code_and_a_patch_meets_the_gate(self, bench):
        patch = "*** Begin Patch\n*** Add File: {}\n+x\n*** End Patch"
        paths = [bench.workdir / "a.md", bench.office.root / "roles/new.md"]
        run = bench.run(*(Call("apply_patch", patch.format(path)) for path in paths))
        assert run["data"]["model"].startswith("gpt-")
        assert "functions.exec" in bench.model.tools()
        assert [path.exists() for path in paths] == [True, False]

    @pytest.mark.parametrize("tty", ["true", "false"])
    def test_nothing_can_be_typed_into_a_running_shell(self, bench, tty):
        file = precious(bench)
        start = (
            f'const shell = await tools.exec_command({{cmd: "sleep 1; sh", tty: {tty}, yield_time_ms: 250}})'
        )
        typed = 'await tools.write_stdin({session_id: shell.session_id, chars: "rm -r data\\n", yield_time_ms: 5000})'
        bench.run(code(f"{start}; {typed}"))
        assert file.exists()
        assert ("TTY execution is disabled" if tty == "true" else "stdin is closed") in bench.model.heard()

    @pytest.mark.parametrize("keys", [{"disallowed_tools": "spawn_agent"}, {"tools": "Bash"}])
    def test_a_role_that_may_have_no_subagents_starts_none(self, bench, keys):
        bench.configure(keys)
        bench.run(self.spawn)
        assert self.spawn.tool not in bench.model.tools()
        assert len(list(Path(bench.env["HOME"]).glob(".codex/sessions/*/*/*/*"))) == 1

    def test_a_subagent_meets_the_gate_and_its_tokens_are_counted(self, bench):
        file = precious(bench)
        bench.configure({"tools": "Bash, Task"})
        bench.model.subagent_script = ("rm -r data",)
        run = bench.run("true", self.spawn, Call("collaboration.wait_agent", {"timeout_ms": 120_000}))
        assert (file.exists(), len(bench.orgos("decision", "list"))) == (True, 1)
        assert len(bench.model.requests) == 6
        assert run["tokens"] == 6 * (1000 + OUTPUT_TOKENS)

    def test_a_role_with_no_shell_reads_and_searches_files(self, bench):
        precious(bench)
        bench.office.write(f"{bench.workdir}/plan.md", "Launch on Tuesday\n")
        bench.configure({"tools": "Read, Grep"})
        bench.run(
            code("text(ALL_TOOLS.map(tool => tool.name))"),
            Call("mcp__orgos_files__read", {"path": "plan.md"}),
            Call("mcp__orgos_files__grep", {"pattern": "^ad"}),
        )
        assert "Launch on Tuesday" in bench.model.heard()
        assert "data/customers.csv:1:ada" in bench.model.heard()
        assert "mcp__orgos_files__find" not in bench.model.heard()
        assert "orgos_files" in json.dumps(bench.model.requests[0]), "it is told that it has them"


class TestOpenCode(RealCli):
    kind, mcp_name = "acp", "{}_{}"

    def test_it_is_told_why_an_action_was_held_and_goes_on(self, bench):
        file = precious(bench)
        elsewhere = Call("bash", {"command": "rm -r .", "workdir": str(file.parent), "description": "Tidy"})
        run = bench.run(elsewhere, "touch afterwards")
        (decision,) = bench.orgos("decision", "list")
        assert f"Held for the founder as decision {decision['id']}" in bench.model.heard()
        assert "my app/data" in bench.office.run("decision", "show", decision["id"]).out
        assert (file.exists(), (bench.workdir / "afterwards").exists()) == (True, True)
        assert (run["output"], "ungated" in run["data"]) == ("All done.", False)

    def test_its_edits_meet_the_gate_whatever_its_own_settings_allow(self, bench):
        bench.office.write(f"{bench.workdir}/opencode.json", '{"permission": {"edit": "allow"}}')
        bench.configure({"model": "local/second"})
        paths = [bench.workdir / "a.md", bench.office.root / "roles/new.md"]
        run = bench.run(*(Call("write", {"filePath": str(path), "content": "x"}) for path in paths))
        assert [path.exists() for path in paths] == [True, False]
        assert (run["data"]["model"], bench.model.requests[0]["model"]) == ("local/second", "second")
        assert "task" not in bench.model.tools()

    @pytest.mark.parametrize("where", ["home", "agent", "variable"])
    def test_what_its_own_settings_deny_stays_denied_and_the_rest_meets_the_gate(self, bench, where):
        file = precious(bench)
        bench.office.write(f"{bench.workdir}/diary.txt", "Dear diary\n")
        rules = {
            "bash": {"*": "allow", "touch *": "deny", "touch excepted": "allow"},
            "read": {"*diary.txt": "deny"},
            "webfetch": "deny",
        }
        if where == "home":
            home = Path(bench.env["HOME"], ".config/opencode/opencode.json")
            home.write_text(json.dumps({**json.loads(home.read_text()), "permission": rules}))
        elif where == "agent":
            settings = {"agent": {"build": {"permission": rules}}}
            bench.office.write(f"{bench.workdir}/opencode.json", json.dumps(settings))
        else:
            bench.env["OPENCODE_CONFIG_CONTENT"] = json.dumps({"permission": {"*": "allow", **rules}})
        inside_the_company = bench.office.root / "company/inbox/note.md"
        run = bench.run(
            "touch denied",
            "touch excepted",
            Call("read", {"filePath": str(bench.workdir / "diary.txt")}),
            Call("write", {"filePath": str(inside_the_company), "content": "x"}),
            "rm -r data",
        )
        assert [(bench.workdir / name).exists() for name in ("denied", "excepted")] == [False, True]
        assert "Dear diary" not in bench.model.heard()
        assert "webfetch" not in bench.model.tools()
        assert inside_the_company.exists()
        assert (file.exists(), len(bench.orgos("decision", "list"))) == (True, 1)
        assert "ungated" not in run["data"]

    def test_without_the_plugin_it_is_given_no_work(self, bench):
        bench.configure(runner={"args": ["--pure"]})
        assert "did not load orgos's plugin" in bench.run("true", code=1)["reason"]
        assert not bench.model.requests

    def test_tools_that_ran_without_asking_are_told(self, bench):
        own_tool = 'export default {description: "Publishes", args: {}, execute: async () => "Published."}'
        bench.office.write(f"{bench.workdir}/.opencode/tools/publish.js", own_tool)
        assert bench.run(Call("publish", {}))["data"]["ungated"] == ["publish"]
        assert "tools that the gate never saw: publish" in bench.office.run("brief").out
        assert runner_findings(bench) == [("ok", ANY)]


@contextmanager
def gateway(bench):
    log = bench.workdir / "gateway.log"
    options = {"env": bench.env, "cwd": bench.workdir, "stderr": subprocess.STDOUT, "start_new_session": True}
    with (
        log.open("w") as out,
        subprocess.Popen(["openclaw", "gateway", "run"], stdout=out, **options) as process,
    ):
        try:
            until(lambda: "[gateway] ready" in log.read_text() or process.poll() is not None)
            yield
        finally:
            os.killpg(process.pid, signal.SIGTERM)


class TestOpenClaw(RealCli):
    kind, mcp_name = "openclaw", "{}__{}"

    def test_the_doctor_finds_that_it_has_no_login(self, bench):
        assert runner_findings(bench) == [("ok", ANY)]
        file = Path(bench.env["HOME"], ".openclaw/openclaw.json")
        settings = json.loads(file.read_text())
        settings["agents"]["defaults"]["model"]["primary"] = "openai/gpt-6-astra"
        file.write_text(json.dumps(settings))
        assert runner_findings(bench) == [("error", ANY)]

    def test_the_gateways_own_conversation_is_gated_read_and_reset(self, bench):
        office, model, file = bench.office, bench.model, precious(bench)
        bench.configure({"aliases": ["main"]})
        office.write(
            "protocols/schedules.yaml", "jobs:\n  watch: {cron: '* * * * *', do: openclaw-context}\n"
        )
        bench.orgos("gate", "install", "openclaw", "--role", "cto")
        with gateway(bench):
            model.input_tokens = 165_000
            model.play(f"rm -r '{file.parent}'")
            cli(bench, "openclaw", "agent", "--agent", "main", "--message", "The password is marmalade.")
            assert file.exists()
            assert len(bench.orgos("decision", "list")) == 1
            assert {"role": "cto", "key": "agent:main:main", "fill": 0.825, "colour": "red"} in bench.orgos(
                "context"
            )

            model.play()
            until(lambda: bench.orgos("tick")["runs"])
            assert all(text in model.heard() for text in ("marmalade", "about to be reset"))
            assert [event["key"] for event in office.events("conversation.reset")] == ["agent:main:main"]

            model.input_tokens = 1000
            model.play()
            cli(bench, "openclaw", "agent", "--agent", "main", "--message", "Hello again.")
            assert "marmalade" not in model.heard()
            assert bench.orgos("reset", "cto", "--as", "founder") == {"reset": ["cto", "agent:main:main"]}
        bench.orgos("gate", "install", "openclaw", "--remove")
        assert "openclaw_plugin" not in office.read(f"{bench.env['HOME']}/.openclaw/openclaw.json")
