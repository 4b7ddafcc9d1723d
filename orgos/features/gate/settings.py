"""protocols/gates.yaml as it is written."""

import json
import shlex
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Annotated, Any, Literal, NamedTuple

from orgos.core.state import clone, roles
from orgos.core.state.roles import Team
from orgos.core.state.snapshot import Snapshot
from orgos.features.gate.policy import CHECK_SECONDS, KEPT, PATH, Policy, Rule, team_stamp
from orgos.files import documents, text, write
from orgos.files.documents import Document
from orgos.files.errors import OrgosError, Problem
from orgos.files.records import Also, Argv, Duration, Source, Spelled, Word

BuiltIn = Literal["delete", "git-discard", "force-push", "database", "publish", "destroy", "unreadable"]


def _phrase(written: str) -> tuple[str, ...]:
    try:
        words = tuple(shlex.split(written))
    except ValueError:
        words = ()
    if not words or {"&&", "||", "|", ";"} & set(words):
        raise ValueError(
            f"'{written[:40]}' is not one command. Write a program and its words, like npm publish."
        )
    return words


class WrittenRule(NamedTuple):
    action: Literal["hold", "refuse", "allow"] | None = None
    command: Annotated[tuple[Annotated[tuple[str, ...], Spelled(_phrase)], ...], Also("commands")] = ()
    tool: Annotated[tuple[str, ...], Also("tools")] = ()
    builtin: tuple[BuiltIn, ...] = ()
    writes: tuple[str, ...] = ()
    deletes: tuple[str, ...] = ()
    roles: Annotated[tuple[Word, ...], Also("role")] = ()
    require: Annotated[Argv, Also("requires")] = ()
    timeout: Duration = 60
    why: Annotated[str, Also("description")] = ""

    def validate(self) -> None:
        if not (self.command or self.tool or self.builtin or self.writes or self.deletes):
            raise ValueError("matches nothing. Give it a command, tool, builtin, writes or deletes.")
        if not 0 < self.timeout <= CHECK_SECONDS:
            raise ValueError(f"a check may take {CHECK_SECONDS}s at most. Lower its timeout.")

    def named(self, name: str, team: Team) -> Rule:
        """With its roles as ids. Raises OrgosError for one that is not in the team."""
        action = self.action or ("check" if self.require else "hold")
        try:
            ids = [team.role(role).id for role in self.roles]
        except OrgosError as error:
            raise OrgosError(f"{name}: roles: {error}", PATH) from None
        return Rule(name, **self._asdict())._replace(action=action, roles=ids)


class Gates(NamedTuple):
    rules: dict[str, WrittenRule] = {}
    protect: tuple[str, ...] = ()
    one_way: Any = None  # read by decisions


def parse(source: Source) -> Gates:
    """A misspelt key is an error here, because ignoring it would switch a rule off."""
    try:
        return source.yaml(Gates)
    finally:
        source.problems[:] = [
            problem._replace(severity="error", message=problem.message.replace("is ignored", "is not a key"))
            for problem in source.problems
        ]


def read_and_keep(root: str, stamp: int) -> Policy:
    """Read the policy, and keep it for the hook's next call. Raises OrgosError if the file is broken."""
    written, document = _read(Path(root))
    if document.error:
        raise OrgosError.from_problem(document.error)
    gates = document.need()
    by_role, seen = any(rule.roles for rule in gates.rules.values()), team_stamp(root)
    team = Team(dict(_role_files(Path(root))) if by_role else {})
    rules = [rule.named(name, team) for name, rule in gates.rules.items()]
    policy = Policy(rules, gates.protect, _people(team) if by_role else {})
    with suppress(OrgosError):  # without it the hook is only slower
        clone.prepare(Path(root))
        write.replace(Path(root, KEPT), json.dumps([stamp, written, seen, policy]))
    return policy


def _role_files(root: Path) -> Iterator[tuple[str, Document[roles.Header]]]:
    for path, _ in documents.listing(root, roles.FOLDER, deep=True):
        if path.lower().endswith(text.MARKDOWN):
            try:
                yield path, documents.parse(text.read(root, path), path, lambda s: s.header(roles.Header))
            except OrgosError as error:
                yield path, Document(None, (error.problem,))


def _people(team: Team) -> dict[str, str]:
    names = [name for role in team.roles.values() for name in (role.name, *role.header.aliases, role.id)]
    return {name.casefold(): found for name in (*names, roles.FOUNDER) if (found := team.find(name))}


def _read(root: Path) -> tuple[str, Document[Gates]]:
    twin = (root / PATH).with_suffix(".yml")
    if twin.exists() and not (root / PATH).exists():
        raise OrgosError(f"is not read. Rename it to {PATH}.", f"protocols/{twin.name}")
    written = text.read(root, PATH)
    return written, documents.parse(written, PATH, parse)


def problems(snap: Snapshot) -> Iterator[Problem]:
    document = snap.docs.file(PATH, Gates, parse)
    yield from document.problems
    for name, rule in (document.record or Gates()).rules.items():
        try:
            rule.named(name, snap.team)
        except OrgosError as error:
            yield error.problem
