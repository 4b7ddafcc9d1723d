"""A task as a person writes it."""

import re
from typing import Annotated, NamedTuple

from orgos.core.signals.signal_files import Priority
from orgos.core.state.keys import FileKind
from orgos.core.state.roles import NAMES_ROLE
from orgos.features.tasks.events import HeaderKeys
from orgos.files import header, text
from orgos.files.errors import OrgosError
from orgos.files.records import Also, Source, Spelled, spellings

FOLDER = "company/tasks"
FILE_KIND = FileKind("task", f"{FOLDER}/*.md")
TITLE_LENGTH = 200
CHECKPOINT_LENGTH = 2000

# As in 12, #12, PR 12, owner/repo#12, or a URL that may go on to /files.
_PULL_REQUEST = (
    r"(?i)(?:https?://(?P<host>[^/\s]+)/)?"
    r"(?:(?P<repo>\w[\w.-]*/[.]?\w[\w.-]*)(?:/pulls?/|#)|(?:PR ?)?#?)"
    r"(?P<number>\d{1,9})(?:[/?#]\S*)?"
)

_BRANCH = r"\w[\w./+#@-]{0,200}"
_NOT_IN_A_BRANCH = r"\.\.|//|/\.|\.lock(/|$)|[./]$|^HEAD$"

# `Key: value`, perhaps in bold or as an entry of a list.
_PAIR = r"(?:[-*] +)?[*_]*(?P<key>[A-Za-z][A-Za-z _-]{0,20}?)[*_]* ?[:：][*_]*(?P<value>.*)"
# Keys that people write to order the work, and that orgos does not read.
_BLOCKING_KEYS = ("blocks", "blocking", "unblocks")
_WAITING_KEYS = "requires after blocker blockers prerequisite prerequisites waitingon waitingfor".split()
# The keys that get a warning where they stand below the header.
_KEYS_ACTED_ON = ("status", "priority", "assignee", "depends_on", "pr", "branch")
_BODY_LINES_CHECKED = 8


def state_name(written: str) -> str:
    """`In progress` and `in-progress` are `in_progress`."""
    return "_".join(written.casefold().replace("-", " ").split())


def is_branch_name(name: str) -> bool:
    """By git's rules, and with no sign that means something to a shell."""
    return bool(re.fullmatch(_BRANCH, name)) and not re.search(_NOT_IN_A_BRANCH, name)


class PullRequest(NamedTuple):
    host: str  # "" unless it is written as a URL
    repo: str  # "" where only a number is given
    number: int


def parse_pull_request(written: str) -> PullRequest:
    match = re.fullmatch(_PULL_REQUEST, written)
    if not match:
        raise ValueError(f"'{written[:80]}' is not a pull request. Write 12, owner/repo#12 or its URL.")
    return PullRequest(host=match["host"] or "", repo=match["repo"] or "", number=int(match["number"]))


def _checked_pull_request(written: str) -> str:
    parse_pull_request(written)  # only to refuse a bad one: the header keeps the writer's own spelling
    return written


def _parse_ids(value: object) -> tuple[str, ...]:
    """Ids in a list or between commas, also as wiki links or file names."""
    if isinstance(value, list):
        return tuple(dict.fromkeys(name for entry in value for name in _parse_ids(entry)))
    if not isinstance(value, str):
        raise ValueError("is not a list of tasks. Write it like [calendar-feed, login].")
    links = (link.strip("[]` ") for link in re.split("[,;，、]", value))
    names = (link.rpartition("/")[2].removesuffix(".md") for link in links)
    return tuple(dict.fromkeys(name for name in names if name.casefold() not in ("", "none", "-")))


def _parse_assignee(value: object) -> str:
    names = value if isinstance(value, list) else [value]
    if len(names) > 1 or not all(isinstance(name, str) for name in names):
        raise ValueError("names more than one role. Keep one, or name their department.")
    return "".join(map(str, names)).strip().lstrip("@")


def _parse_name(value: object) -> str:
    """People also write their own notes under `goal` and `branch`, so no value of those makes a task unreadable."""
    while isinstance(value, list) and len(value) == 1:
        value = value[0]  # YAML reads [[id]] as a list in a list
    return value.strip() if isinstance(value, str) else ""


class Header(NamedTuple):
    title: Annotated[str, Also("subject")] = ""
    status: Annotated[str, Spelled(state_name), Also("state")] = ""
    priority: Priority = "normal"
    assignee: Annotated[str, Spelled(_parse_assignee, shaped=True), Also("assigned_to"), NAMES_ROLE] = ""
    depends_on: Annotated[
        tuple[str, ...],
        Spelled(_parse_ids, shaped=True),
        Also("dependencies", "depends", "blocked_by", "needs", "deps", "waits_for"),
    ] = ()
    proposal: str = ""
    pr: Annotated[str, Spelled(_checked_pull_request), Also("pull_request")] = ""
    branch: Annotated[str, Spelled(_parse_name, shaped=True)] = ""
    release: str = ""
    goal: Annotated[str, Spelled(_parse_name, shaped=True)] = ""
    report: str = ""
    checkpoint: str = ""

    def with_keys(self, keys: HeaderKeys) -> "Header":
        """The header as it will read once these keys are set. One that is removed reads as its default."""
        values = self._asdict()
        for key in keys.keys() & values.keys():
            values[key] = keys[key] or self._field_defaults[key]
        return Header(**values)


def read(source: Source) -> Header:
    if not source.text.strip():
        raise OrgosError("is empty. Write a title in it, or delete it.")
    written = source.header(Header, mail=True)
    _warn_of_ignored_lines(source, written)
    title = written.title or source.body.partition("\n")[0].strip("# ")
    return written._replace(title=text.one_line(title, TITLE_LENGTH))


def _warn_of_ignored_lines(source: Source, written: Header) -> None:
    """Lines that look as if they ordered the work and do not: in the header, or at the top of the body."""
    header_lines = _lines_above_body(source)
    checked = header_lines + _BODY_LINES_CHECKED
    # The split stops early, since the body may be long.
    for number, line in enumerate(source.text.split("\n", checked)[:checked], start=1):
        pair = re.fullmatch(_PAIR, line.rstrip())
        if not pair:
            continue
        key = header.key(pair["key"])
        remedy = _remedy_if_ignored(written, key, pair["value"].strip(), in_header=number <= header_lines)
        # The header's reader may have warned of this line already, as a misspelt key.
        if remedy and not any(problem.line == number for problem in source.problems):
            source.report("warning", f"'{pair['key']}' is ignored here. {remedy}", number)


def _lines_above_body(source: Source) -> int:
    body = source.body.strip()
    if not body:
        return source.text.count("\n") + 1
    return source.text[: source.text.rfind(body)].count("\n")


def _remedy_if_ignored(written: Header, key: str, value: str, *, in_header: bool) -> str:
    """How to make a `key: value` line count, or "" if nothing is lost as it stands."""
    field_by_key = spellings(Header)
    field = "depends_on" if key in _WAITING_KEYS else field_by_key.get(key, "")
    if value.casefold().rstrip(".") in ("none", "nothing", "-", "[]"):
        return ""
    if field == "depends_on" and _repeats_dependencies(written, value):
        return ""
    if key in _BLOCKING_KEYS:
        return "Put this task's id in 'depends_on' of each task that waits for it."
    is_read = in_header and key in field_by_key
    if is_read or field not in _KEYS_ACTED_ON:
        return ""
    return f"If orgos is to act on it, write it as '{field}' in the header."


def _repeats_dependencies(written: Header, value: str) -> bool:
    return bool(value and written.depends_on) and set(_parse_ids(value)) <= set(written.depends_on)
