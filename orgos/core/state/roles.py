"""Roles, departments and the names that people call them by."""

import re
import unicodedata
from collections.abc import Callable, Iterable, Iterator
from functools import cached_property, lru_cache
from typing import Annotated, NamedTuple

from orgos.core.state.priorities import parse_wake
from orgos.files.documents import Document
from orgos.files.errors import OrgosError, Problem, unknown
from orgos.files.records import Also, Duration, Spelled, Word

FOLDER = "roles"
FOUNDER = "founder"
EVERYONE = "all"
HOUSEKEEPER = "orgos"  # the actor and sender of what orgos does by itself
# Annotate a key with one of these, in a record that `Feature.file_keys` lists, and `orgos role rename` and
# `retire` rewrite its value.
NAMES_ROLE = "names a role"  # or several, or their departments
NAMES_DEPARTMENT = "names a department"  # in place of a key `role`
NAMES_PATH = "names a path"
_NAMES_REMEMBERED = 1024  # a command looks the same few up hundreds of times
_NAME_LENGTH = 500  # characters that are searched for several names


def is_needed_by_all(variable: str) -> bool:
    """Whether every run needs this environment variable, which therefore cannot be one role's secret."""
    return variable in ("PATH", "HOME", "ORGOS_ROOT", "ORGOS_ROLE", "ORGOS_RUN")


def _parse_secret(written: str) -> str:
    """The message never repeats what was written, which may be the secret itself."""
    match = re.fullmatch(r"\$?\{?([A-Za-z_][A-Za-z0-9_]{0,63})\}?", written)
    if not match:
        raise ValueError("takes names of variables, like [STRIPE_KEY, DB_URL], and never their values.")
    if is_needed_by_all(match[1]):
        raise ValueError(f"every role needs {match[1]}. Take it out.")
    return match[1]


class Header(NamedTuple):
    """The core's keys of a role's file. A feature reads its own with `Snapshot.role_keys`."""

    name: str = ""
    title: str = ""
    department: Word = ""
    reports_to: Annotated[str, NAMES_ROLE] = ""
    aliases: Annotated[tuple[str, ...], Also("alias")] = ()
    reads: Annotated[tuple[str, ...], NAMES_PATH] = ()
    runner: str = ""
    model: str = ""
    workdir: Annotated[str, NAMES_PATH] = ""
    machine: str = ""
    wake: Annotated[str, Spelled(parse_wake)] = "critical"  # the lowest priority that wakes it
    timeout: Duration | None = None
    boot_tokens: int = 12_000
    secrets: Annotated[tuple[Annotated[str, Spelled(_parse_secret)], ...], Also("secret")] = ()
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
    """The roles, and every name by which one of them, a department or the founder can be addressed.

    `heir_of` tells who took over from a retired role. It is asked only about a name that means nobody today.
    """

    def __init__(
        self, files: dict[str, Document[Header]], heir_of: Callable[[str], str | None] = lambda _: None
    ) -> None:
        self._heir_of = heir_of
        self.roles: dict[str, Role] = {}
        self._ids_by_lower_case: dict[str, str] = {}
        self._problems = [problem for file in files.values() for problem in file.problems]
        for path, file in sorted(files.items()):
            if file.record or file.error:
                self._add(path, file)
        self.departments: dict[str, list[str]] = {}
        for role in self.roles.values():
            if role.department:
                self.departments.setdefault(role.department, []).append(role.id)
        self._people = _people_by_name(self.roles.values())
        self._departments_by_spelling = {normalised(name): name for name in self.departments}
        # The answers of `follow` so far. Whoever is still here answers for themselves.
        self._followed = {name: name for name in (FOUNDER, *self.roles, *self.departments)}

    def person(self, name: str) -> str:
        """The id of the role, or the founder, that goes by this id, alias or name."""
        matches = self._matches(name)
        if len(matches) > 1:
            raise OrgosError(f"'{name}' could be {' or '.join(matches)}. Write the role's id.")
        if not matches and (heir := self._heir_of(name)):
            raise OrgosError(f"{name} was retired, and {heir} has its work.")
        if not matches:
            raise OrgosError(unknown("role", name, self.roles))
        return matches[0]

    def role(self, name: str) -> Role:
        role = self.roles.get(self.person(name))
        if not role:
            raise OrgosError("the founder is a person, not a role that boots or runs. See: orgos brief")
        return role

    def find(self, name: str) -> str | None:
        """As `person`, but None for free text that names nobody."""
        matches = self._matches(name)
        return matches[0] if len(matches) == 1 else None

    def find_or_heir(self, name: str) -> str | None:
        """As `find`, or else whoever has the work of the retired role of that name."""
        return self.find(name) or self._heir_of(name)

    def current_id(self, stored: str) -> str:
        """The id of today for one in the journal. A renamed role has its earlier ids as aliases."""
        if stored == HOUSEKEEPER:
            return stored
        return self.find(stored) or stored

    def recipients(self, names: Iterable[str]) -> tuple[str, ...]:
        """Ids of roles and departments, or the founder, with `all` spelled out."""
        return tuple(dict.fromkeys(recipient for name in names for recipient in self._recipient(name)))

    def follow(self, share: str) -> str:
        """Who answers today for a recipient of the past: itself, its new name, its heir, or else the founder."""
        if share not in self._followed:
            self._followed[share] = self.find_or_heir(share) or FOUNDER
        return self._followed[share]

    def members(self, recipient: str) -> list[str]:
        """A department's roles, or else the one role or founder that the recipient is."""
        return [recipient] if recipient in self.roles else self.departments.get(recipient, [recipient])

    def department(self, name: str) -> list[str]:
        """A department's roles, its lead first."""
        if normalised(name) not in self._departments_by_spelling:
            raise OrgosError(unknown("department", name, self.departments))
        return list(self._lead_first[self._departments_by_spelling[normalised(name)]])

    @cached_property
    def _lead_first(self) -> dict[str, list[str]]:
        return {name: self._by_rank(members) for name, members in self.departments.items()}

    def _by_rank(self, members: list[str]) -> list[str]:
        """First whoever has the fewest of them above, and among equals the most below."""
        chains = {member: self.chain(member) for member in members}

        def rank(member: str) -> tuple[int, int]:
            above = sum(boss in members for boss in chains[member])
            below = sum(member in chain for chain in chains.values())
            return above, -below

        return sorted(members, key=rank)

    def boss(self, role: str) -> str | None:
        return self.find(self.roles[role].header.reports_to) if role in self.roles else None

    def chain(self, role: str) -> list[str]:
        """Those above a role, nearest first."""
        above: list[str] = []
        boss = self.boss(role)
        while boss and boss not in above:
            above.append(boss)
            boss = self.boss(boss)
        return above

    def problems(self) -> Iterator[Problem]:
        yield from self._problems
        for role in self.roles.values():
            boss = role.header.reports_to
            line = role.header.lines.get("reports_to")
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
        *folders, filename = path.removeprefix(f"{FOLDER}/").split("/")
        stem = filename.rpartition(".")[0]
        header = file.record or Header()
        twin = self.roles.get(self._ids_by_lower_case.get(stem.casefold(), ""))
        if stem.casefold() in (FOUNDER, EVERYONE):
            self._problems.append(
                Problem(path, None, "error", f"'{stem}' is a reserved name. Rename the file.")
            )
        elif twin:
            problem = Problem(path, None, "error", f"has the same id as {twin.path}. Rename one of the two.")
            self._problems.append(problem)
            self.roles[twin.id] = twin._replace(error=problem)
        else:
            self._ids_by_lower_case[stem.casefold()] = stem
            folder = folders[0].casefold() if folders else ""
            department = header.department or folder
            self.roles[stem] = Role(
                id=stem, path=path, department=department, header=header, error=file.error
            )

    def _matches(self, name: str) -> list[str]:
        return [name] if name in self.roles else self._people.get(normalised(name), [])

    def _recipient(self, name: str) -> list[str]:
        spelling = normalised(name)
        if spelling == EVERYONE and self.roles:
            return list(self.roles)
        if spelling in self._people:
            return [self.person(name)]
        if spelling in self._departments_by_spelling:
            return [self._departments_by_spelling[spelling]]
        # Several names with no comma between them: `@cpo @cto`, `cpo and cto`.
        parts = [part for part in re.split(r"[\s&+/]+", name[:_NAME_LENGTH]) if part not in ("", "and")]
        known = self._people | self._departments_by_spelling
        if len(parts) > 1 and all(normalised(part) in known for part in parts):
            return list(self.recipients(parts))
        if heir := self._heir_of(name):
            return [heir]
        raise OrgosError(unknown("recipient", name, (*self.roles, *self.departments, FOUNDER, EVERYONE)))


def _people_by_name(roles: Iterable[Role]) -> dict[str, list[str]]:
    """The ids that each spelling could mean. An id comes before an alias, and an alias before a name."""
    ids: dict[str, list[str]] = {FOUNDER: [FOUNDER]}
    aliases: dict[str, list[str]] = {}
    names: dict[str, list[str]] = {}
    for role in roles:
        ids.setdefault(normalised(role.id), []).append(role.id)
        names.setdefault(normalised(role.name), []).append(role.id)
        for alias in set(map(normalised, role.header.aliases)):
            aliases.setdefault(alias, []).append(role.id)
    return names | aliases | ids


@lru_cache(maxsize=_NAMES_REMEMBERED)
def normalised(name: str) -> str:
    """One spelling for `growth-lead`, `Growth Lead` and `@growth_lead`."""
    return "-".join(unicodedata.normalize("NFKC", name).casefold().strip("@`* ").replace("_", " ").split())
