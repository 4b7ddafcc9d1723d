"""A deliverable as it is written, and all that it lacks."""

import re
from collections.abc import Iterator
from typing import Annotated, NamedTuple

from orgos.core.state.keys import FileKind
from orgos.features.deliverables import markdown
from orgos.features.deliverables.markdown import Heading
from orgos.files import documents, text
from orgos.files.errors import Problem
from orgos.files.records import Also, Source

FOLDER = "company/deliverables"
FILE_KIND = FileKind("deliverable", f"{FOLDER}/*.md")

# The sections that every deliverable has, and what belongs in each.
SECTIONS = {
    "What was done": "The result, for a reader who saw none of the work.",
    "Why": "The need that it meets.",
    "Evidence": "Figures, sources, commands and their output.",
    "Uncertainties": "What you do not know, or None. Name the founder only in one that they must answer.",
    "Judgment": "What you conclude, not only what you found.",
    "Next options": "A list of 2 to 4.",
    "Next owner": "A role, a department, founder, or none.",
}
WORK = "Work"  # a further section, for the text that a checklist judges
_OTHER_NAMES = {
    "What was done": ("what", "done", "what i did", "what we did", "做了什么"),
    "Why": ("why it was done", "why it matters", "rationale", "reason", "为什么", "原因"),
    "Evidence": ("proof", "证据"),
    "Uncertainties": ("uncertainty", "open questions", "unknowns", "不确定性"),
    "Judgment": ("judgement", "my judgment", "my judgement", "判断"),
    "Next options": ("options", "next steps", "next step options", "下一步选项", "选项"),
    "Next owner": ("owner", "下一负责人", "负责人"),
    WORK: ("the work", "post", "the post", "draft"),
}
_SECTION_BY_NAME = {
    markdown.plain_name(name): section
    for section, names in _OTHER_NAMES.items()
    for name in (section, *names)
}

_MIN_OPTIONS = 2
_MAX_OPTIONS = 4
_TITLE_LENGTH = 200
# An entry's indent and its text. It opens with a bullet, a number, a letter, a heading's mark or "Option A".
_LIST_ENTRY = (
    r"(?im)^([ \t]*)(?:[-*+•]\s|\(?(?:\d{1,2}|[a-z])[.)]\s|\d[、．]|#{2,6}\s|\W{0,2}option \w\b\W*)\s*(\S.*)"
)
_NONE = r"(?i)\W*(none|nobody|no one|n/a|null|无)\b"
_NO_DOUBT = rf"{_NONE}(?! of)|\W*nothing\b"  # as in "None that the founder must answer"
_REMARK_START = r"[:：(]|\s[-–—]\s|\.(?:\s|$)"  # as in "cto, cmo: to build and announce it"


class Header(NamedTuple):
    """A deliverable's header.

    Its repr goes into the deliverable's id, so renaming the class or changing a field makes repeats look new.
    """

    title: str = ""
    answers: Annotated[str, Also("signal", "in_reply_to")] = ""
    next_owner: tuple[str, ...] = ()
    work: str = ""  # the file that a checklist judges, or none
    needs_founder: bool | None = None
    tags: tuple[str, ...] = ()


class Deliverable(NamedTuple):
    header: Header
    body: str
    sections: dict[str, str]  # the text of each, under its usual name
    warnings: tuple[Problem, ...] = ()

    @property
    def title(self) -> str:
        """The header's, else an opening heading that starts no section, else what was done."""
        if self.header.title:
            return text.one_line(self.header.title, _TITLE_LENGTH)
        first = next(iter(markdown.headings(self.body)), None)
        if first and not first.is_label and not _section_of(first):
            return text.one_line(self.body.splitlines()[first.start].lstrip("# "), _TITLE_LENGTH)
        return text.one_line(self.sections.get("What was done", ""), _TITLE_LENGTH)

    @property
    def options(self) -> list[str]:
        """The outermost entries of the list."""
        entries = re.findall(_LIST_ENTRY, self.sections.get("Next options", ""))
        outermost = min((len(indent) for indent, _ in entries), default=0)
        return [
            words.strip() for indent, words in entries if len(indent) == outermost and not _is_blank(words)
        ]

    @property
    def owners(self) -> tuple[str, ...] | None:
        """The next owners as written; empty for an explicit none, and None where it does not say."""
        first_line = self.sections.get("Next owner", "").partition("\n")[0]
        written = ", ".join(self.header.next_owner) or first_line
        if re.match(_NONE, written):
            return ()
        names = re.split(_REMARK_START, written.lstrip("-*+ "))[0]
        owners = tuple(name.strip() for name in re.split("[,，、]", names) if name.strip())
        return owners or None

    @property
    def needs_founder(self) -> bool:
        """As the header says, or else whether an uncertainty names the founder."""
        if self.header.needs_founder is not None:
            return self.header.needs_founder
        doubts = self.sections.get("Uncertainties", "").splitlines()
        naming_founder = (doubt for doubt in doubts if re.search(r"(?i)\bfounder\b|创始人", doubt))
        return any(not re.match(_NO_DOUBT, doubt) for doubt in naming_founder)


def template(*, with_work: bool) -> str:
    keys = ["title:", "answers:   # the id of the signal that this answers, if any"]
    if with_work:
        keys.append("work:      # the file that your checklist judges, such as the post; or none")
    sections = (f"## {section}\n<!-- {advice} -->\n" for section, advice in SECTIONS.items())
    return "\n".join(["---", *keys, "---", *sections])


def read(content: str, path: str) -> Deliverable:
    return documents.parse(content, path, _read_source).need()


def section_faults(deliverable: Deliverable) -> Iterator[str]:
    for section, advice in SECTIONS.items():
        if section == "Next owner":  # which the header may give instead
            if deliverable.owners is None:
                yield f"{section}: is missing. {advice}"
        elif section not in deliverable.sections:
            yield f"{section}: is missing. Add '## {section}'. {advice}"
        elif _is_blank(deliverable.sections[section]):
            yield f"{section}: is empty. {advice}"
        elif section == "Next options" and not _MIN_OPTIONS <= len(deliverable.options) <= _MAX_OPTIONS:
            remedy = "Write a list of 2 to 4, each line starting with '- '."
            yield f"{section}: has {len(deliverable.options)}. {remedy}"


def _read_source(source: Source) -> Deliverable:
    written = source.header(Header)
    body = markdown.without_comments(source.body).strip()  # such as the template's advice
    return Deliverable(
        header=written, body=body, sections=_split_sections(body), warnings=tuple(source.problems)
    )


def _section_of(heading: Heading) -> str | None:
    return _SECTION_BY_NAME.get(markdown.plain_name(heading.name))


def _split_sections(body: str) -> dict[str, str]:
    """A section ends at the next one, or at any real heading that is no deeper than its own."""
    lines = body.splitlines()
    headings = markdown.headings(body)
    openings = _section_openings(headings)
    sections = {}
    for section, opening in openings.items():
        endings = list(openings.values())
        if section != WORK:  # the work may have headings of any level
            endings += [
                heading for heading in headings if not heading.is_label and heading.level <= opening.level
            ]
        end = min((heading.start for heading in endings if heading.start > opening.start), default=len(lines))
        sections[section] = "\n".join([opening.rest, *lines[opening.end : end]]).strip("\n").rstrip()
    return sections


def _section_openings(headings: list[Heading]) -> dict[str, Heading]:
    """A real heading counts before a label, so that 'Why: ...' inside a section stays a part of it."""
    openings: dict[str, Heading] = {}
    for heading in headings:
        if not heading.is_label and (section := _section_of(heading)):
            openings.setdefault(section, heading)
    # Among real headings, a line such as 'Draft: ...' is part of a section, and not the work.
    has_real_headings = bool(openings)
    for heading in headings:
        section = _section_of(heading) if heading.is_label else None
        if section and not (section == WORK and has_real_headings):
            openings.setdefault(section, heading)
    return openings


def _is_blank(words: str) -> bool:
    return markdown.plain_name(words) in ("todo", "tbd", "tbc") or not any(map(str.isalnum, words))
