"""From a role's header and its runner's settings to one run's `Setup`."""

from importlib.util import find_spec
from pathlib import Path
from typing import Any, NamedTuple, TypeVar, cast

from orgos.adapters.agents import context, harness, worktree
from orgos.adapters.agents.harness import Server, Setup
from orgos.adapters.agents.limits import Limits
from orgos.adapters.agents.options import CompanyKeys, Price, RoleKeys, RunnerKeys
from orgos.core.runner.assignment import Assignment
from orgos.core.state import settings
from orgos.core.state.snapshot import Snapshot
from orgos.files.errors import OrgosError

T = TypeVar("T")
MARK = "gate-loaded"
_PASSED = ("ORGOS_ROOT", "ORGOS_ROLE", "ORGOS_RUN", "ORGOS_MACHINE", "ORGOS_NOW", "PATH")


class Plan(NamedTuple):
    role: RoleKeys
    runner: RunnerKeys
    company: CompanyKeys
    last_reset: str

    @property
    def resumes(self) -> bool:
        return self.runner.resume if self.role.resume is None else self.role.resume

    def price(self, *models: str | None) -> Price | None:
        listed = (self.company.prices.get(model or "") for model in models)
        return next(filter(None, listed), self.runner.price)


def read(snap: Snapshot, start: Assignment) -> Plan:
    """A key that cannot be read stops the run: it may be the one that restricts the role."""
    company = snap.config(CompanyKeys).need()
    runner = _entry(company.runners, start.runner_name, "runner") or RunnerKeys()
    role = snap.role_keys(RoleKeys)[start.role.id].need()
    return Plan(role, runner, company, context.last_reset(snap, start.role.id))


def setup(start: Assignment, plan: Plan, workdir: Path) -> Setup:
    root, folder, kind = start.launch.company.root, start.launch.folder, start.runner.kind
    who = ("--root", str(root), "--as", start.role.id)
    env = {name: start.env[name] for name in _PASSED if name in start.env}
    servers = _servers(plan, Server((*harness.ORGOS, "mcp", *who), tuple(env))) if kind != "command" else {}
    # Codex's sandbox keeps .git read-only unless it is named, and then a role could not commit.
    git = worktree.git_folders(workdir) if kind == "codex" else []
    return Setup(
        program=start.runner.command or (kind,),
        arguments=plan.runner.args,
        folder=folder,
        prompt=folder / "input",
        workdir=workdir,
        writable=(root, *git),
        model=start.role.header.model or plan.runner.model or None,
        timeout=start.timeout,
        max_usd=cast(Any, start.launch.run.data).get("max_usd"),
        gate=(*harness.ORGOS, "gate", "hook", *who, "--mark", str(folder / MARK)),
        limits=limits(plan.role, list(servers)),
        servers=servers,
        memory=context.folder(start.launch.company, start.role.id) / "openclaw" if plan.resumes else None,
        session=None,
        env=env,
    )


def limits(keys: RoleKeys, servers: list[str]) -> Limits:
    """An attached server is allowed whole, unless `tools` picks among its tools."""
    if keys.tools is None or "*" in keys.tools:
        return Limits(None, keys.disallowed_tools)
    picked = {rule.split("__")[1] for rule in keys.tools if rule.startswith("mcp__")}
    whole = (f"mcp__{name}" for name in servers if name not in picked)
    return Limits((*keys.tools, *whole), keys.disallowed_tools)


def _servers(plan: Plan, own: Server) -> dict[str, Server | None]:
    servers: dict[str, Server | None] = {}
    for name in plan.role.mcp_servers:
        defined = _entry(plan.company.mcp_servers, name, "MCP server")
        servers[name] = defined.server() if defined else None
    return servers | ({"orgos": own} if find_spec("mcp") else {})


def _entry(entries: dict[str, T | None], name: str, what: str) -> T | None:
    if name in entries and entries[name] is None:
        raise OrgosError(f"the {what} '{name}' cannot be read. See: orgos check", settings.PATH)
    return entries.get(name)
