"""What gates.yaml adds to the built-in rules, and whether one of its rules applies to a step of a call."""

from collections.abc import Mapping, Sequence
from fnmatch import fnmatchcase
from typing import Literal, NamedTuple

from orgos.features.gate.call_site import CallSite, within
from orgos.features.gate.changes import Change, ChangeKind
from orgos.features.gate.protected import touches
from orgos.features.gate.rules import HoldingRule, Reasons
from orgos.features.gate.rules.phrases import matches_exactly, matches_phrase, program_words
from orgos.features.gate.shell.command import Command

PATH = "protocols/gates.yaml"
CHECK_SECONDS = 90  # for all that one call must pass first
DEFAULT_TIMEOUT = 60  # for one check

RuleAction = Literal["hold", "refuse", "allow", "check"]  # with "check", only `require` is added


class Step(NamedTuple):
    """One command of a call, or a whole call that is not shell."""

    tool: str
    command: Command
    changes: Sequence[Change]
    reasons: Reasons  # the built-in rules that it meets

    def paths(self, kind: ChangeKind | None = None) -> list[str]:
        """The absolute paths that it changes, in this way or in any."""
        return [self.command.path(change.word) for change in self.changes if kind in (None, change.kind)]


class Rule(NamedTuple):
    """A rule of gates.yaml. It applies when all its conditions are met, each by any one of its entries."""

    name: str
    action: RuleAction = "hold"
    command: Sequence[Sequence[str]] = ()
    tool: Sequence[str] = ()
    builtin: Sequence[HoldingRule] = ()
    writes: Sequence[str] = ()
    deletes: Sequence[str] = ()
    roles: Sequence[str] = ()
    require: Sequence[str] = ()
    timeout: float = DEFAULT_TIMEOUT
    why: str = ""

    @property
    def why_in_brackets(self) -> str:
        return f" ({self.why})" if self.why else ""

    def applies(self, step: Step, site: CallSite, role: str) -> bool:
        tool = step.tool.casefold()
        return (
            (not self.roles or role in self.roles)
            and (not self.tool or any(fnmatchcase(tool, pattern.casefold()) for pattern in self.tool))
            and (not self.builtin or any(name in step.reasons for name in self.builtin))
            and (not self.command or self._matches_command(step.command))
            and (not self.writes or self._matches_paths(step.paths(), self.writes, site.root))
            and (not self.deletes or self._matches_paths(step.paths("delete"), self.deletes, site.root))
        )

    def _matches_command(self, command: Command) -> bool:
        # A rule that allows must cover the whole step, or `rm -rf out` would also allow `rm -rf out ~`.
        matches = matches_exactly if self.action == "allow" else matches_phrase
        # A rule may name either the interpreter or its script.
        spellings = ((command.name, *command.args), program_words(command))
        return any(matches(words, phrase) for phrase in self.command for words in spellings if words[0])

    def _matches_paths(self, paths: list[str], areas: Sequence[str], root: str) -> bool:
        if self.action == "allow":
            # A rule that allows must cover every path, and one that holds needs only one.
            return bool(paths) and all(any(touches(path, root, area) for area in areas) for path in paths)
        # The root, and what holds it, is a matter for the delete rule.
        paths = [path for path in paths if not within(root, path)]
        return any(touches(path, root, area, recursive=True) for path in paths for area in areas)


class Policy(NamedTuple):
    rules: Sequence[Rule] = ()
    protect: Sequence[str] = ()
    role_ids: Mapping[str, str] = {}  # the id for each name of a role; empty unless a rule has `roles`

    def role_id(self, name: str | None) -> str:
        """Raises OrgosError for a name that is nobody's, which would slip past every rule with `roles`."""
        if not (name and self.role_ids):
            return ""
        if name.casefold() not in self.role_ids:
            from orgos.files.errors import OrgosError, unknown

            raise OrgosError(unknown("role", name, self.role_ids.values()))
        return self.role_ids[name.casefold()]
