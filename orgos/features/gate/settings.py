"""protocols/gates.yaml as it is written, and the policy that it makes."""

import shlex
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, Any, Literal, NamedTuple

from orgos.core.state import roles
from orgos.core.state.roles import NAMES_ROLE, Team
from orgos.core.state.snapshot import Snapshot
from orgos.features.gate.policy import CHECK_SECONDS, DEFAULT_TIMEOUT, PATH, Policy, Rule, RuleAction
from orgos.features.gate.rules import HoldingRule
from orgos.files import documents, folders, text
from orgos.files.documents import Document
from orgos.files.errors import OrgosError, Problem
from orgos.files.records import Also, Argv, Duration, Source, Spelled, Word

_SHELL_OPERATORS = {"&&", "||", "|", ";"}


def _parse_phrase(written: str) -> tuple[str, ...]:
    try:
        words = tuple(shlex.split(written))
    except ValueError:
        words = ()
    if not words or _SHELL_OPERATORS.intersection(words):
        raise ValueError(
            f"'{written[:40]}' is not one command. Write a program and its words, like npm publish."
        )
    return words


class WrittenRule(NamedTuple):
    action: Literal["hold", "refuse", "allow"] | None = None
    command: Annotated[tuple[Annotated[tuple[str, ...], Spelled(_parse_phrase)], ...], Also("commands")] = ()
    tool: Annotated[tuple[str, ...], Also("tools")] = ()
    builtin: tuple[HoldingRule, ...] = ()
    writes: tuple[str, ...] = ()
    deletes: tuple[str, ...] = ()
    roles: Annotated[tuple[Word, ...], Also("role"), NAMES_ROLE] = ()
    require: Annotated[Argv, Also("requires")] = ()
    timeout: Duration = DEFAULT_TIMEOUT
    why: Annotated[str, Also("description")] = ""

    def validate(self) -> None:
        if not (self.command or self.tool or self.builtin or self.writes or self.deletes):
            raise ValueError("matches nothing. Give it a command, tool, builtin, writes or deletes.")
        if not 0 < self.timeout <= CHECK_SECONDS:
            raise ValueError(f"a check may take {CHECK_SECONDS}s at most. Lower its timeout.")

    def resolve(self, name: str, team: Team) -> Rule:
        """The rule with its action, and its roles as ids. Raises OrgosError for one that is not in the team."""
        default_action: RuleAction = "check" if self.require else "hold"
        try:
            role_ids = [team.role(role).id for role in self.roles]
        except OrgosError as error:
            raise OrgosError(f"{name}: roles: {error}", PATH) from None
        return Rule(
            name=name,
            action=self.action or default_action,
            command=self.command,
            tool=self.tool,
            builtin=self.builtin,
            writes=self.writes,
            deletes=self.deletes,
            roles=role_ids,
            require=self.require,
            timeout=self.timeout,
            why=self.why,
        )


class Gates(NamedTuple):
    rules: dict[str, WrittenRule] = {}
    protect: tuple[str, ...] = ()
    one_way: Any = None  # decisions reads it, and it is named here only so that it is not an unknown key
    one_way_in_title: Any = None  # likewise


def read_gates(snap: Snapshot) -> Gates:
    """What is written, or nothing if the file is broken."""
    return snap.docs.file(PATH, Gates, _parse).record or Gates()


def problems(snap: Snapshot) -> Iterator[Problem]:
    yield from snap.docs.file(PATH, Gates, _parse).problems
    for name, rule in read_gates(snap).rules.items():
        try:
            rule.resolve(name, snap.team)
        except OrgosError as error:
            yield error.problem


def read_policy(root: Path) -> tuple[str, Policy]:
    """The file's text and its policy, read without the company's lock. Raises OrgosError if it is broken."""
    misnamed = (root / PATH).with_suffix(".yml")
    if misnamed.exists() and not (root / PATH).exists():
        raise OrgosError(f"is not read. Rename it to {PATH}.", f"protocols/{misnamed.name}")
    written = text.read(root, PATH)
    document = documents.parse(written, PATH, _parse)
    if document.error:
        raise OrgosError.from_problem(document.error)
    gates = document.need()
    # The roles are read only if a rule names one, so that no other policy depends on them.
    names_roles = any(rule.roles for rule in gates.rules.values())
    role_files = dict(_role_files(root)) if names_roles else {}
    team = Team(role_files)
    policy = Policy(
        rules=[rule.resolve(name, team) for name, rule in gates.rules.items()],
        protect=gates.protect,
        role_ids=_ids_by_name(team) if names_roles else {},
    )
    return written, policy


def _parse(source: Source) -> Gates:
    """A misspelt key is an error here, because ignoring it would switch a rule off."""
    try:
        return source.yaml(Gates)
    finally:
        source.problems[:] = [
            problem._replace(severity="error", message=problem.message.replace("is ignored", "is not a key"))
            for problem in source.problems
        ]


def _role_files(root: Path) -> Iterator[tuple[str, Document[roles.Header]]]:
    for path, _ in folders.listing(root, roles.FOLDER, deep=True):
        if path.lower().endswith(text.MARKDOWN):
            try:
                written = text.read(root, path)
                yield path, documents.parse(written, path, lambda source: source.header(roles.Header))
            except OrgosError as error:
                yield path, Document(record=None, problems=(error.problem,))


def _ids_by_name(team: Team) -> dict[str, str]:
    names = [name for role in team.roles.values() for name in (role.name, *role.header.aliases, role.id)]
    return {name.casefold(): role_id for name in (*names, roles.FOUNDER) if (role_id := team.find(name))}
