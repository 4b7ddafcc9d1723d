"""Roles, departments and the names that people call them by."""

import re
import unicodedata
from collections.abc import Iterable, Iterator
from typing import Annotated, NamedTuple

from orgos.core.state.priorities import parse_wake
from orgos.files.documents import Document
from orgos.files.errors import OrgosError, Problem, unknown
from orgos.files.records import Also, Duration, Spelled, Word

FOLDER = "roles"
FOUNDER = "founder"
EVERYONE = "all"


class Header(NamedTuple):
    name: str = ""
    title: str = ""
    department: Word = ""
    reports_to: str = ""
    aliases: Annotated[tuple[str, ...], Also("alias")] = ()
    reads: tuple[str, ...] = ()
    runner: str = ""
    model: str = ""
    workdir: str = ""
    machine: str = ""
    wake: Annotated[str, Spelled(parse_wake)] = "critical"
    timeout: Duration | None = None
    boot_tokens: int = 12_000
    lines: dict[str, int] = {}


class Role(NamedTuple):
    """A role whose file cannot be read still exists, so that its signals wait for it: `error` says why."""

    id: str
    path: str
    department: str
    header: Header
    error: Problem | None = None

    @property
    def name(self) -> str:
        return self.header.name or self.id


class Team:
    def __init__(self, files: dict[str, Document[Header]]) -> None:
        self.roles: dict[str, Role] = {}
        self._problems = [problem for file in files.values() for problem in file.problems]
        for path, file in sorted(files.items()):
            if file.record or file.error:
                self._add(path, file)
        self.departments: dict[str, list[str]] = {}
        ids: dict[str, list[str]] = {_plain(FOUNDER): [FOUNDER]}
        aliases: dict[str, list[str]] = {}
        names: dict[str, list[str]] = {}
        for role in self.roles.values():
            ids.setdefault(_plain(role.id), []).append(role.id)
            names.setdefault(_plain(role.name), []).append(role.id)
            for alias in set(map(_plain, role.header.aliases)):
                aliases.setdefault(alias, []).append(role.id)
            if role.department:
                self.departments.setdefault(role.department, []).append(role.id)
        self._people = names | aliases | ids
        self._departments = {_plain(name): name for name in self.departments}
        self._followed = {name: name for name in (FOUNDER, *self.roles, *self.departments)}

    def person(self, name: str) -> str:
        """The id of the role, or the founder, that goes by this id, alias or name."""
        found = [name] if name in self.roles else self._people.get(_plain(name), [])
        if len(found) > 1:
            raise OrgosError(f"'{name}' could be {' or '.join(found)}. Write the role's id.")
        if not found:
            raise OrgosError(unknown("role", name, self.roles))
        return found[0]

    def role(self, name: str) -> Role:
        found = self.roles.get(self.person(name))
        if not found:
            raise OrgosError("the founder is a person, not a role that boots or runs. See: orgos brief")
        return found

    def find(self, name: str) -> str | None:
        """As `person`, but None for free text that names nobody."""
        found = [name] if name in self.roles else self._people.get(_plain(name), [])
        return found[0] if len(found) == 1 else None

    def recipients(self, names: Iterable[str]) -> tuple[str, ...]:
        """Ids of roles and departments, or the founder, with `all` spelled out."""
        return tuple(dict.fromkeys(found for name in names for found in self._recipient(name)))

    def follow(self, share: str) -> str:
        """Who answers today for a recipient of the past: itself, its new name, or else the founder."""
        if share not in self._followed:
            self._followed[share] = self.find(share) or FOUNDER
        return self._followed[share]

    def members(self, recipient: str) -> list[str]:
        """The people behind a recipient."""
        return [recipient] if recipient in self.roles else self.departments.get(recipient, [recipient])

    def department(self, name: str) -> list[str]:
        """A department's roles, its lead first."""
        if _plain(name) not in self._departments:
            raise OrgosError(unknown("department", name, self.departments))
        members = self.departments[self._departments[_plain(name)]]

        def rank(member: str) -> tuple[int, int]:
            above = sum(boss in members for boss in self.chain(member))
            return above, -sum(member in self.chain(other) for other in members)

        return sorted(members, key=rank)

    def boss(self, role: str) -> str | None:
        return self.find(self.roles[role].header.reports_to) if role in self.roles else None

    def chain(self, role: str) -> list[str]:
        """Those above a role, nearest first."""
        above: list[str] = []
        while (boss := self.boss(above[-1] if above else role)) and boss not in above:
            above.append(boss)
        return above

    def problems(self) -> Iterator[Problem]:
        yield from self._problems
        for role in self.roles.values():
            boss, line = role.header.reports_to, role.header.lines.get("reports_to")
            if boss and not self.find(boss):
                yield Problem(role.path, line, "error", f"reports_to: {unknown('role', boss, self.roles)}")
            elif role.id in (chain := self.chain(role.id)):
                circle = " -> ".join([role.id, *chain])
                yield Problem(
                    role.path, line, "error", f"reports_to goes in a circle ({circle}). Change one."
                )
            for alias in role.header.aliases:
                if self.find(alias) != role.id:
                    message = f"the alias '{alias}' also names another role. Remove it from one."
                    yield Problem(role.path, role.header.lines.get("aliases"), "warning", message)

    def _add(self, path: str, file: Document[Header]) -> None:
        *folders, filename = path.split("/")[1:]
        stem, header = filename.rpartition(".")[0], file.record or Header()
        twin = next((role for role in self.roles.values() if role.id.casefold() == stem.casefold()), None)
        if stem.casefold() in (FOUNDER, EVERYONE):
            self._problems.append(
                Problem(path, None, "error", f"'{stem}' is a reserved name. Rename the file.")
            )
        elif twin:
            problem = Problem(path, None, "error", f"has the same id as {twin.path}. Rename one of the two.")
            self._problems.append(problem)
            self.roles[twin.id] = twin._replace(error=problem)
        else:
            department = header.department or (folders[0].casefold() if folders else "")
            self.roles[stem] = Role(stem, path, department, header, file.error)

    def _recipient(self, name: str) -> list[str]:
        plain = _plain(name)
        if plain == EVERYONE and self.roles:
            return list(self.roles)
        if plain in self._people:
            return [self.person(name)]
        if plain in self._departments:
            return [self._departments[plain]]
        parts = [part for part in re.split(r"[\s&+/]+", name[:500]) if part not in ("", "and")]
        if len(parts) > 1 and all(_plain(part) in self._people | self._departments for part in parts):
            return list(self.recipients(parts))  # @cpo @cto
        raise OrgosError(unknown("recipient", name, (*self.roles, *self.departments, FOUNDER, EVERYONE)))


def _plain(name: str) -> str:
    return "-".join(unicodedata.normalize("NFKC", name).casefold().strip("@`* ").replace("_", " ").split())
