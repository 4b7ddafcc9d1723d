"""A deliverable as it is written, and all that it lacks."""

import re
from collections.abc import Iterator
from typing import Annotated, NamedTuple

from orgos.features.deliverables import markdown
from orgos.features.deliverables.markdown import LABEL, Heading
from orgos.files import documents, text
from orgos.files.errors import Problem
from orgos.files.records import Also, Source

# Each section: what belongs in it, and its other names.
SECTIONS = {
    "What was done": (
        "The result, for a reader who saw none of the work.",
        "what, done, what i did, what we did, 做了什么",
    ),
    "Why": ("The need that it meets.", "why it was done, why it matters, rationale, reason, 为什么, 原因"),
    "Evidence": ("Figures, sources, commands and their output.", "proof, 证据"),
    "Uncertainties": (
        "What you do not know, or None. Name the founder only in one that they must answer.",
        "uncertainty, open questions, unknowns, 不确定性",
    ),
    "Judgment": ("What you conclude, not only what you found.", "judgement, my judgment, my judgement, 判断"),
    "Next options": ("A list of 2 to 4.", "options, next steps, next step options, 下一步选项, 选项"),
    "Next owner": ("A role, a department, founder, or none.", "owner, 下一负责人, 负责人"),
}
WORK = "Work"
_NAMES = {
    markdown.plain(name): title
    for title, (_, others) in SECTIONS.items()
    for name in (title, *others.split(","))
}
_NAMES |= dict.fromkeys(("work", "the work", "post", "the post", "draft"), WORK)
_ENTRY = (
    r"(?im)^([ \t]*)(?:[-*+•]\s|\(?(?:\d{1,2}|[a-z])[.)]\s|\d[、．]|#{2,6}\s|\W{0,2}option \w\b\W*)\s*(\S.*)"
)
_NONE = r"(?i)\W*(none|nobody|no one|n/a|null|无)\b"


class Header(NamedTuple):
    title: str = ""
    answers: Annotated[str, Also("signal", "in_reply_to")] = ""
    next_owner: tuple[str, ...] = ()
    work: str = ""  # the file that a checklist judges, or none
    needs_founder: bool | None = None
    tags: tuple[str, ...] = ()


class Deliverable(NamedTuple):
    header: Header
    body: str
    sections: dict[str, str]
    warnings: tuple[Problem, ...] = ()

    @property
    def title(self) -> str:
        first = next(iter(markdown.headings(self.body)), None)
        if (
            not self.header.title
            and first
            and first.level < LABEL
            and markdown.plain(first.name) not in _NAMES
        ):
            return text.one_line(self.body.splitlines()[first.start].lstrip("# "), 200)
        return text.one_line(self.header.title or self.sections.get("What was done", ""), 200)

    @property
    def options(self) -> list[str]:
        """The outermost entries of the list."""
        entries = re.findall(_ENTRY, self.sections.get("Next options", ""))
        outermost = min((len(indent) for indent, _ in entries), default=0)
        return [
            words.strip() for indent, words in entries if len(indent) == outermost and not _is_blank(words)
        ]

    @property
    def owners(self) -> tuple[str, ...] | None:
        """As written; none for an explicit none, and None where it does not say."""
        written = ", ".join(self.header.next_owner) or self.sections.get("Next owner", "").partition("\n")[0]
        if re.match(_NONE, written):
            return ()
        names = re.split(r"[:：(]|\s[-–—]\s|\.(?:\s|$)", written.lstrip("-*+ "))[0]
        return tuple(name.strip() for name in re.split("[,，、]", names) if name.strip()) or None

    @property
    def needs_founder(self) -> bool:
        if self.header.needs_founder is not None:
            return self.header.needs_founder
        doubts = self.sections.get("Uncertainties", "").splitlines()
        named = (doubt for doubt in doubts if re.search(r"(?i)\bfounder\b|创始人", doubt))
        return any(not re.match(rf"{_NONE}(?! of)|\W*nothing\b", doubt) for doubt in named)


def template(with_work: bool) -> str:
    keys = ["title:", "answers:   # the id of the signal that this answers, if any"]
    if with_work:
        keys.append("work:      # the file that your checklist judges, such as the post; or none")
    sections = (f"## {title}\n<!-- {advice} -->\n" for title, (advice, _) in SECTIONS.items())
    return "\n".join(["---", *keys, "---", *sections])


def read(content: str, path: str) -> Deliverable:
    def parse(source: Source) -> Deliverable:
        head, body = source.header(Header), markdown.uncommented(source.body).strip()
        return Deliverable(head, body, _sections(body), tuple(source.problems))

    return documents.parse(content, path, parse).need()


def lacks(document: Deliverable) -> Iterator[str]:
    for title, (advice, _) in SECTIONS.items():
        if title == "Next owner":
            if document.owners is None:
                yield f"{title}: is missing. {advice}"
        elif _is_blank(document.sections.get(title, "")):
            fault = "is empty" if title in document.sections else f"is missing. Add '## {title}'"
            yield f"{title}: {fault}. {advice}"
        elif title == "Next options" and not 2 <= len(document.options) <= 4:
            yield f"{title}: has {len(document.options)}. Write a list of 2 to 4, each line starting with '- '."


def _sections(body: str) -> dict[str, str]:
    lines, found = body.splitlines(), markdown.headings(body)
    starts: dict[str, Heading] = {}
    # A real heading counts before a label, so that 'Why: ...' inside a section stays a part of it.
    for heading in sorted(found, key=lambda heading: heading.level == LABEL):
        title = _NAMES.get(markdown.plain(heading.name))
        if title and not (
            title == WORK and heading.level == LABEL and any(h.level < LABEL for h in starts.values())
        ):
            starts.setdefault(title, heading)
    sections = {}
    for title, heading in starts.items():
        others = [] if title == WORK else [h for h in found if h.level <= min(heading.level, LABEL - 1)]
        end = min(
            (h.start for h in (*starts.values(), *others) if h.start > heading.start), default=len(lines)
        )
        sections[title] = "\n".join([heading.rest, *lines[heading.end : end]]).strip("\n").rstrip()
    return sections


def _is_blank(words: str) -> bool:
    return markdown.plain(words) in ("todo", "tbd", "tbc") or not any(map(str.isalnum, words))
