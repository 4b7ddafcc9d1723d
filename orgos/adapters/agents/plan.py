"""From a role's header and its runner's settings to one run's `Setup`."""

from pathlib import Path
from typing import NamedTuple, TypeVar

from orgos.adapters.agents import conversations, harness, hooks, options, worktree
from orgos.adapters.agents.conversations import Conversation
from orgos.adapters.agents.harness import Server, Setup
from orgos.adapters.agents.options import CompanyKeys, Price, RoleKeys, RunnerKeys
from orgos.core.runner.assignment import Assignment
from orgos.core.state import settings
from orgos.core.state.snapshot import Snapshot
from orgos.features.brakes.events import Reservation
from orgos.features.gate.targets import GATE_MARK
from orgos.files.errors import OrgosError

T = TypeVar("T")
_PASSED_VARIABLES = ("ORGOS_ROOT", "ORGOS_ROLE", "ORGOS_RUN", "ORGOS_MACHINE", "ORGOS_NOW", "PATH")


class Plan(NamedTuple):
    """All that a run needs from the company's files, read once under the lock."""

    role: RoleKeys
    runner: RunnerKeys
    company: CompanyKeys
    fresh_conversation: Conversation
    # A fallback has the run. The role's `model` and its conversation belong to its own runner.
    stands_in: bool = False

    @property
    def resumes(self) -> bool:
        if self.stands_in:
            return False
        return self.runner.resume if self.role.resume is None else self.role.resume

    def price(self, *models: str | None) -> Price | None:
        """That of the first of these models which has one, or else the runner's."""
        listed = (self.company.prices.get(model or "") for model in models)
        return next(filter(None, listed), self.runner.price)


def read_plan(snap: Snapshot, role: str, *, runner_name: str, kind: str) -> Plan:
    """A key that cannot be read stops the run: it may be the one that restricts the role."""
    company = snap.config(CompanyKeys).need()
    runner = _readable_entry(company.runners, runner_name, "runner") or RunnerKeys()
    return Plan(
        role=snap.role_keys(RoleKeys)[snap.team.role(role).id].need(),
        runner=runner,
        company=company,
        fresh_conversation=conversations.begin(snap, role, kind),
    )


def make_setup(assignment: Assignment, plan: Plan, workdir: Path) -> Setup:
    launch = assignment.launch
    role = assignment.role
    kind = assignment.runner.kind
    identity = ("--root", str(launch.company.root), "--as", role.id)
    env = {name: assignment.env[name] for name in _PASSED_VARIABLES if name in assignment.env}
    orgos_server = Server(command=(*hooks.ORGOS, "mcp", *identity), env=tuple(env))
    servers = {} if kind == "command" else _servers(plan, orgos_server)
    # Codex's sandbox keeps .git read-only unless it is named, and then a role could not commit.
    git_folders = worktree.git_folders(workdir) if kind == "codex" else []
    role_model = "" if plan.stands_in else role.header.model
    return Setup(
        program=assignment.runner.command or (kind,),
        arguments=plan.runner.args,
        folder=launch.folder,
        workdir=workdir,
        writable=(launch.company.root, *git_folders),
        model=role_model or plan.runner.model or None,
        timeout=assignment.timeout,
        max_usd=Reservation.load(launch.run.data).max_usd,
        gate=(*hooks.ORGOS, "gate", "hook", *identity, "--mark", str(launch.folder / GATE_MARK)),
        limits=options.limits(plan.role, list(servers)),
        servers=servers,
        conversation_folder=conversations.folder(launch.company, role.id) / "openclaw"
        if plan.resumes
        else None,
        session=None,
        env=env,
    )


def _servers(plan: Plan, orgos_server: Server) -> dict[str, Server | None]:
    servers: dict[str, Server | None] = {}
    for name in plan.role.mcp_servers:
        defined = _readable_entry(plan.company.mcp_servers, name, "MCP server")
        servers[name] = defined.server() if defined else None
    if harness.has_mcp_extra():
        servers["orgos"] = orgos_server
    return servers


def _readable_entry(entries: dict[str, T | None], name: str, noun: str) -> T | None:
    """None if company.yaml has no such entry. One that it has and that cannot be read is an error."""
    if name in entries and entries[name] is None:
        raise OrgosError(f"the {noun} '{name}' cannot be read. See: orgos check", settings.PATH)
    return entries.get(name)
