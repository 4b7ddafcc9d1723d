"""A Markdown page of sections that stays within its lines, however large the company."""

from collections.abc import Iterable, Sequence
from enum import IntEnum
from typing import Literal, NamedTuple, Self

from orgos.core.boot import templates
from orgos.core.state.snapshot import Snapshot

LINES = 60
TEMPLATE = "brief.md.j2"
_MAX_SECTIONS = 14
_HEAD_LINES = 3  # the title, a gap and the summary
_SECTION_LINES = 3  # a gap, a heading and, until it is whole, a line that counts the rest


class Rank(IntEnum):
    """Where a section stands on its page: the lower, the earlier."""

    TOP = 10  # what the page is for
    GOALS = 11
    RESULTS = 12
    ANSWERS = 15
    URGENT = 20
    IMPORTANT = 30
    OUTAGES = 35
    FAILURES = 40
    STALLED = 45
    NORMAL = 50
    TO_CHECK = 60
    NOTICES = 70
    LEARNED = 75
    UPCOMING = 80
    ACTIVITY = 90


SubjectKind = Literal["signal", "signals", "run", "runs", "role", "task", "goal", "meeting", "file", "period"]
RemedyVerb = Literal["dismiss", "run", "retry", "close", "reopen", "revert", "come back", "tick"]


class Subject(NamedTuple):
    """What an entry is about. The id of a file is its path, of runs their day, and of a period its beginning."""

    kind: SubjectKind
    id: str = ""


class Remedy(NamedTuple):
    verb: RemedyVerb
    target: str = ""


class Entry(str):
    """An entry's text, which ends in its commands, together with the parts from which a page makes links and buttons.

    It is a string because users' templates print it.
    """

    __slots__ = ("remedies", "subject", "words")
    words: str  # without the commands
    subject: Subject | None
    remedies: Sequence[Remedy]

    def __new__(
        cls,
        words: str,
        commands: str = "",
        *,
        subject: Subject | None = None,
        remedies: Sequence[Remedy] = (),
    ) -> Self:
        entry = super().__new__(cls, f"{words} {commands}" if commands else words)
        entry.words = words
        entry.subject = subject
        entry.remedies = remedies
        return entry


class Section(NamedTuple):
    """Each entry is one list item, which may run to several lines. Pass others' text through `text.inline`.

    An entry that is an `Entry` gets a link and buttons on the dashboard.

    Users' templates read `title`, `entries`, `more`, `rank` and `total`.
    """

    title: str
    entries: Sequence[str]
    see_more: str = ""  # the command that shows them all
    rank: Rank = Rank.NORMAL
    total: int = 0  # where `entries` are only the first
    headline: str = ""  # a few words for the page's summary, such as "2 goals off track"
    dismissable: Sequence[
        str
    ] = ()  # names for `orgos dismiss`; `alerts.is_line_dismissed` then tells of each

    @property
    def more(self) -> str:
        """The name under which users' templates know `see_more`."""
        return self.see_more


def render(snap: Snapshot, title: str, summary: str, sections: Iterable[Section]) -> str:
    """Sections with no entries are left out, and the others are cut to fit."""
    ranked = sorted((section for section in sections if section.entries), key=lambda section: section.rank)
    fitted = _fit(_join_surplus(ranked))
    if own_page := templates.render(snap, TEMPLATE, title=title, summary=summary, sections=fitted):
        return own_page
    return "\n".join([f"# {title}\n", f"{summary}\n", *map(_render_section, fitted)])


def _render_section(section: Section) -> str:
    return f"## {section.title}\n" + "".join(f"- {entry}\n" for entry in section.entries)


def _join_surplus(sections: list[Section]) -> list[Section]:
    """Where there are too many, the last ones are only counted."""
    if len(sections) <= _MAX_SECTIONS:
        return sections
    kept = _MAX_SECTIONS - 1
    counts = "; ".join(f"{section.title} ({_total(section)})" for section in sections[kept:])
    return [*sections[:kept], Section("Also", [counts])]


def _fit(sections: list[Section]) -> list[Section]:
    """Deal out the lines in turn, two entries to the first section for each one of the others."""
    if not sections:
        return []
    room = LINES - _HEAD_LINES - _SECTION_LINES * len(sections)
    shown = [0] * len(sections)
    turns = [0, *range(len(sections))]  # in turn, so that one long section cannot crowd out the rest
    has_grown = True
    while has_grown:
        has_grown = False
        for index in turns:
            cost = _lines_needed(sections[index], shown[index])
            if cost is not None and cost <= room:
                shown[index] += 1
                room -= cost
                has_grown = True
    return [_cut(section, count) for section, count in zip(sections, shown, strict=True)]


def _lines_needed(section: Section, shown: int) -> int | None:
    """The lines that the section's next entry takes, or None if it has no more."""
    if shown >= len(section.entries):
        return None
    lines = section.entries[shown].count("\n") + 1
    is_last = shown + 1 >= _total(section)
    return lines - 1 if is_last else lines  # the last takes the line that would have counted the rest


def _cut(section: Section, count: int) -> Section:
    entries = list(section.entries[:count])
    if rest := _total(section) - count:
        note = f"and {rest} more" if count else f"{rest} in all"
        entries.append(f"{note}: `{section.see_more}`" if section.see_more else note)
    return section._replace(entries=entries)


def _total(section: Section) -> int:
    return max(section.total, len(section.entries))
