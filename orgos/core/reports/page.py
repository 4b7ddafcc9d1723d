"""A Markdown page of sections that stays within its lines, however large the company."""

from collections.abc import Iterable, Sequence
from enum import IntEnum
from typing import NamedTuple

from orgos.core.boot import templates
from orgos.core.state.snapshot import Snapshot

LINES = 60
TEMPLATE = "brief.md.j2"


class Rank(IntEnum):
    """Where a section stands on its page: the lower, the earlier."""

    TOP = 10  # what the page is for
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


class Section(NamedTuple):
    """Each entry is one list item, which may run to several lines. Pass others' text through `text.inline`."""

    title: str
    entries: Sequence[str]
    see_more: str = ""  # the command that shows them all
    rank: Rank = Rank.NORMAL
    total: int = 0  # where `entries` are only the first

    @property
    def more(self) -> str:
        """The name under which users' templates know `see_more`."""
        return self.see_more


def render(snap: Snapshot, title: str, summary: str, sections: Iterable[Section]) -> str:
    fitted = _fit(sorted((section for section in sections if section.entries), key=lambda s: s.rank))
    lists = (f"## {s.title}\n" + "".join(f"- {entry}\n" for entry in s.entries) for s in fitted)
    plain = "\n".join([f"# {title}\n", f"{summary}\n", *lists])
    return templates.render(snap, TEMPLATE, title=title, summary=summary, sections=fitted) or plain


def _fit(sections: list[Section]) -> list[Section]:
    """Deal out the lines in turn, two entries to the first section for each one of the others."""
    if len(sections) > 14:
        counts = "; ".join(f"{section.title} ({_total(section)})" for section in sections[13:])
        sections = [*sections[:13], Section("Also", [counts])]
    shown = [0] * len(sections)
    # Each has a gap, a heading and, until it is whole, a line for the rest.
    room = LINES - 3 - 3 * len(sections)
    while True:
        before = room, sum(shown)
        for index in (0, *range(len(sections))) if sections else ():
            section, at = sections[index], shown[index]
            if at < len(section.entries):
                cost = section.entries[at].count("\n") + (at + 1 < _total(section))
                if cost <= room:
                    shown[index], room = at + 1, room - cost
        if (room, sum(shown)) == before:
            return [_cut(section, count) for section, count in zip(sections, shown, strict=True)]


def _cut(section: Section, count: int) -> Section:
    rest = _total(section) - count
    more = f"{f'and {rest} more' if count else f'{rest} in all'}{section.more and f': `{section.more}`'}"
    return section._replace(entries=[*section.entries[:count], *([more] if rest else [])])


def _total(section: Section) -> int:
    return max(section.total, len(section.entries))
