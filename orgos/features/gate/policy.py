"""What gates.yaml adds to the built-in rules, and whether one of its rules matches."""

import json
import os
from collections.abc import Mapping, Sequence
from contextlib import suppress
from fnmatch import fnmatchcase
from typing import NamedTuple

from orgos.features.gate.changes import Change
from orgos.features.gate.place import Place, within
from orgos.features.gate.protected import touches
from orgos.features.gate.rules.phrases import fits, program_words, says
from orgos.features.gate.shell.command import Command

PATH = "protocols/gates.yaml"
KEPT = ".orgos/gate-policy.json"
CHECK_SECONDS = 90  # for all that one call must pass first


class Rule(NamedTuple):
    """Every condition that is given must hold; within one, any entry may."""

    name: str
    action: str = "hold"  # hold, refuse, allow, or check: only `require` is added
    command: Sequence[Sequence[str]] = ()
    tool: Sequence[str] = ()
    builtin: Sequence[str] = ()
    writes: Sequence[str] = ()
    deletes: Sequence[str] = ()
    roles: Sequence[str] = ()
    require: Sequence[str] = ()
    timeout: float = 60
    why: str = ""


class Policy(NamedTuple):
    rules: Sequence[Rule] = ()
    protect: Sequence[str] = ()
    people: Mapping[str, str] = {}  # the id for each name of a role; empty unless a rule has `roles`

    def role_id(self, name: str | None) -> str:
        """Raises OrgosError for a name that is nobody's, which would slip past every rule with `roles`."""
        if not (name and self.people):
            return ""
        if name.casefold() not in self.people:
            from orgos.files.errors import OrgosError, unknown

            raise OrgosError(unknown("role", name, self.people.values()))
        return self.people[name.casefold()]


class Step(NamedTuple):
    """One command of a call, or a whole call that is not shell."""

    tool: str
    command: Command
    changes: Sequence[Change]
    builtin: dict[str, str]  # the built-in rules that it meets, and why

    def paths(self, *kinds: str) -> list[str]:
        return [self.command.path(change.word) for change in self.changes if change.kind in kinds]


def load(root: str) -> Policy:
    """The company's policy. Raises OrgosError if gates.yaml is broken.

    The hook runs before every tool call, and cannot afford the company's lock and cache. So it keeps
    the validated policy as JSON, beside the text that it came from.
    """
    path, kept = os.path.join(root, PATH), os.path.join(root, KEPT)
    if not os.path.lexists(path) and not os.path.lexists(path.removesuffix("yaml") + "yml"):
        return Policy()
    code = os.stat(__file__).st_mtime_ns
    with suppress(OSError, ValueError, TypeError), open(kept, "rb") as file:
        stamp, text, team, (rules, protect, people) = json.load(file)
        with open(path, encoding="utf-8-sig") as source:
            if (
                stamp == code
                and source.read(len(text) + 1) == text
                and (not people or team == team_stamp(root))
            ):
                return Policy([Rule(*rule) for rule in rules], protect, people)
    from orgos.features.gate import settings

    return settings.read_and_keep(root, code)


def team_stamp(root: str) -> list[str]:
    """Differs once a role is added, renamed or edited."""
    paths = (f"{folder}/{name}" for folder, _, names in os.walk(f"{root}/roles") for name in names)
    found = ((path, os.stat(path)) for path in paths if os.path.exists(path))
    return sorted(f"{path} {status.st_size} {status.st_ctime_ns}" for path, status in found)


def applies(rule: Rule, step: Step, place: Place, role: str) -> bool:
    # A rule that allows must cover the whole step, or `rm -rf out` would also allow `rm -rf out ~`.
    whole = rule.action == "allow"
    return (
        (not rule.roles or role in rule.roles)
        and (not rule.tool or any(fnmatchcase(step.tool.casefold(), tool.casefold()) for tool in rule.tool))
        and (not rule.builtin or any(name in step.builtin for name in rule.builtin))
        and (not rule.command or any(_says(step.command, phrase, whole) for phrase in rule.command))
        and (not rule.writes or _reaches(step.paths("write", "move", "delete"), rule.writes, place, whole))
        and (not rule.deletes or _reaches(step.paths("delete"), rule.deletes, place, whole))
    )


def _says(command: Command, phrase: Sequence[str], whole: bool) -> bool:
    return any(
        words[0] and says(words, phrase) and (not whole or _says_no_more(words, phrase))
        for words in ((command.name, *command.args), program_words(command))
    )


def _says_no_more(words: Sequence[str], phrase: Sequence[str]) -> bool:
    """Whether the words are the phrase's and no others, unless it ends in `*`."""
    complete = len(words) >= len(phrase) - 1 if phrase[-1] == "*" else len(words) == len(phrase)
    return complete and all(map(fits, words[1:], phrase[1:]))


def _reaches(paths: list[str], areas: Sequence[str], place: Place, whole: bool) -> bool:
    def reached(path: str) -> bool:
        if not whole and within(place.root, path):
            return False
        return any(touches(path, place.root, area, recursive=not whole) for area in areas)

    return bool(paths) and (all if whole else any)(map(reached, paths))
