"""A user's script for the first release, run inside a copy of acme/. It prints what such a script may rely on.

script.json is its output under that release. Never edit either.
"""

import asyncio
import io
import json
import os
import shlex
import subprocess
import sys
from contextlib import redirect_stderr, redirect_stdout

import httpx
import mcp

import orgos
from orgos.cli.main import run

ORGOS = [sys.executable, "-m", "orgos"]
# A script compares these values. Of any other it relies only on the type.
WORDS = {"state", "status", "outcome", "priority", "door", "to", "waiting_on", "assignee", "verdict", "exit"}
COMMANDS = """
brief
brief --evening
review --list
review 2
status
check
schedule
role list
runs --role cto --since 7d
costs --days 7
attention --days 7
metrics --since 7d
context
history --signal site-down
rehearse --days 1
machine list
channel list
service crontab
boot cto
seen company/context/annual-plan.md
signal send --to cto --title Alpha --body Text --priority high --sla 2h --expires 3d --key alpha
signal list --for cto
signal show alpha
signal snooze alpha 1h --as cto
signal done alpha --note Mended --as cto
signal reopen alpha --as founder
signal forward alpha --to cpo --as cto
signal reply alpha Thanks --as cpo
signal done nothing --as cto
signal send --no-such-flag
task add Beta --priority high --assignee cto
task ready --for cto
task claim beta --as cto
task heartbeat beta --checkpoint Halfway --as cto
task release beta --as cto
task edit beta --priority low --as cto
task move beta approved --as founder
task close beta --summary Built --as cto
task show beta
decision ask Gamma --door one-way --why Costly --option A --option B --recommend 2 --as cto
decision show gamma
decision approve gamma --option 1 --note Go --as founder
answer 3 no --as founder
tell cmo Announce --as founder
kb add Delta --body 'Clubs budget by the term.' --tags pricing --as cto
kb search clubs --limit 3
kb review --dry-run
kb seal --dry-run
remember Epsilon --confidence high --as cto
lesson add 'Count people' --as cto
checklist list
state refresh
state set --stage Beta --priority Ship --as cto
gate explain 'git push --force'
gate rules
pause release --reason Holiday --as founder
resume release --as founder
dismiss --all --as founder
run cto --prompt Hello --as founder
"""


def facts(value, path=""):
    if isinstance(value, dict):
        return {fact for key, inner in value.items() for fact in facts(inner, f"{path}.{key}")} | {
            path + "{}"
        }
    if isinstance(value, list):
        return {fact for inner in value for fact in facts(inner, f"{path}[]")} | {path + "[]"}
    if value is None:
        return {path}
    if path.rpartition(".")[2].rstrip("[]") in WORDS:
        return {path, f"{path}={value}"}
    kind = "number" if type(value) in (int, float) else type(value).__name__
    return {path, f"{path}:{kind}"}


def commands():
    for line in COMMANDS.strip().splitlines():
        # In this process, since sixty of their own would be slow.
        with redirect_stdout(io.StringIO()) as output, redirect_stderr(io.StringIO()):
            code = run([*shlex.split(line), "--json"])
        yield f"orgos {line}", {"exit": code, "json": json.loads(output.getvalue())}


def client():
    cto = orgos.Client(".", actor="cto")
    yield "Client.boot", cto.boot("cto")
    first = orgos.Client(actor="cpo").send("Zeta", "Text", to="cto", priority="high", sla="1d", key="zeta")
    second = orgos.Client(actor="cpo").send("Eta", to="cto")
    yield "Client.send", first
    yield "Client.signals", cto.signals("cto")
    yield "Client.done", cto.done(first["id"], note="Done")
    yield "Client.reply", cto.reply(second["id"], "Yes")
    yield "Client.brief", cto.brief()
    yield "Client.check", cto.check()
    try:
        cto.done("nothing")
    except orgos.OrgosError as error:
        yield "OrgosError", str(error)


async def tools():
    calls = [
        ("signal_send", {"to": "cto", "title": "Theta", "priority": "high"}),
        ("signal_list", {}),
        ("signal_forward", {"id": "theta", "to": "cmo"}),
        ("signal_done", {"id": "todo@2", "note": "Done"}),
        ("task_add", {"title": "Iota", "assignee": "cto"}),
        ("task_list", {}),
        ("task_claim", {"id": "iota"}),
        ("task_lease", {"id": "iota", "action": "heartbeat"}),
        ("task_move", {"id": "iota", "status": "done", "note": "Built"}),
        ("kb_add", {"title": "Kappa", "body": "Feeds are polled each hour.", "tags": ["feed"]}),
        ("kb_search", {"query": "rival"}),
        ("remember", {"text": "Lambda"}),
        ("decision_ask", {"title": "Mu", "door": "two-way", "why": "Simple"}),
    ]
    arguments = [*ORGOS[1:], "mcp", "--as", "cto"]
    server = mcp.StdioServerParameters(command=ORGOS[0], args=arguments, env=dict(os.environ))
    async with mcp.Client(server) as session:
        results = [(name, await session.call_tool(name, given)) for name, given in calls]
    return [(f"mcp {name}", json.loads(result.content[0].text)) for name, result in results]


def routes():
    pages = ["/", "/team", "/board", "/signals", "/runs", "/knowledge?q=rival", "/file?path=roles/cto.md"]
    forms = [
        ("send", {"to": "cmo", "title": "Nu", "body": "Text", "priority": "high"}),
        ("done", {"id": "nu", "text": "Done"}),
        ("reopen", {"id": "nu"}),
        ("reply", {"id": "nu", "text": "More"}),
        ("answer", {"n": "2", "verb": "no", "text": "Not yet"}),
        ("pause", {"role": "cmo"}),
        ("resume", {"brake": "role:cmo"}),
        ("reset", {"role": "all"}),
        ("done", {"id": "nothing"}),
        ("run", {"role": "cmo"}),
    ]
    with subprocess.Popen([*ORGOS, "dashboard", "--port", "0"], stdout=subprocess.PIPE, text=True) as server:
        try:
            link = server.stdout.readline().split()[-1]
            with httpx.Client(base_url=link.partition("/?")[0], trust_env=False, timeout=120) as browser:
                browser.get(link)
                for page in pages:
                    yield f"GET {page}", {"status": browser.get(page).status_code}
                for action, form in forms:
                    yield (
                        f"POST {action} {form}",
                        {"status": browser.post(f"/do/{action}", data=form).status_code},
                    )
        finally:
            server.terminate()


if __name__ == "__main__":
    results = [*commands(), *client(), *asyncio.run(tools()), *routes()]
    lines = [f"{json.dumps(step)}: {json.dumps(sorted(facts(result)))}" for step, result in results]
    print("{\n" + ",\n".join(lines) + "\n}")
