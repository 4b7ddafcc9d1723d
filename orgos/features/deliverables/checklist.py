"""A checklist as it is written, in `protocols/checklists/NAME.yaml`."""

import re
from collections.abc import Iterator
from typing import Annotated, Any, Literal, NamedTuple

from orgos.core.state.keys import FileKind
from orgos.core.state.snapshot import Snapshot
from orgos.features.deliverables import requirements
from orgos.files import documents, folders, header, records
from orgos.files.errors import OrgosError, Problem, unknown
from orgos.files.records import Also, Argv, Duration, InvalidError, Source, Spelled
from orgos.files.stored import unwrap

FILE_KIND = FileKind("checklist", f"{requirements.CHECKLISTS}/*.yaml")


def _parse_patterns(written: Any) -> tuple[str, ...]:
    """One pattern or a list. Unlike other lists it is not split at commas, which a pattern may hold."""
    patterns = written if isinstance(written, list) else [written]
    for pattern in patterns:
        try:
            re.compile(pattern)
        except (re.error, TypeError) as error:
            raise ValueError(
                f"'{pattern}' is not a regular expression ({error}). Put it in single quotes."
            ) from None
    return tuple(patterns)


Patterns = Annotated[tuple[str, ...], Spelled(_parse_patterns, shaped=True)]


class Length(NamedTuple):
    min: int = 0
    max: int | None = None
    unit: Literal["words", "characters"] = "words"

    def validate(self) -> None:
        if self.max is not None and self.min > self.max:
            raise ValueError("min is above max, so nothing can pass. Swap them.")


class Format(NamedTuple):
    """The limits of a post. One that is None takes its platform's default."""

    platform: Literal["x", "bluesky", "mastodon", "threads", "linkedin", "xiaohongshu"] | None = None
    max_characters: int | None = None
    max_title: int | None = None
    min_hashtags: int = 0
    max_hashtags: int | None = None
    links: bool | None = None
    markdown: bool | None = None


class Shape(NamedTuple):
    """What the first or the last paragraph must look like."""

    match: Annotated[Patterns, Also("matches")] = ()  # one of these
    avoid: Patterns = ()  # and none of these
    advice: str = ""


class Score(NamedTuple):
    """A command that is given the text, and prints a number."""

    command: Argv
    min: Annotated[float, Also("threshold")]
    timeout: Duration = 120


class Checklist(NamedTuple):
    description: str = ""
    length: Length = Length()
    forbidden: Annotated[tuple[str, ...], Also("forbidden_words")] = ()
    sections: Annotated[tuple[str, ...], Also("required_sections")] = ()
    format: Format = Format()
    opening: Shape = Shape()
    ending: Shape = Shape()
    score: Score | None = None
    clears: tuple[str, ...] = ()  # names of the gate's rules

    def validate(self) -> None:
        if self._replace(description="", clears=()) == Checklist():
            raise ValueError(
                "checks nothing, so anything would pass. Add a rule, such as 'length: {max: 200}'."
            )


def load(snap: Snapshot, name: str) -> Checklist:
    known = requirements.checklist_names(snap)
    if name not in known:
        raise OrgosError(requirements.unknown_checklist(name, known))
    return snap.docs.file(f"{requirements.CHECKLISTS}/{name}.yaml", Checklist, _read).need()


def problems(snap: Snapshot) -> Iterator[Problem]:
    for path, _ in folders.listing(snap.root, requirements.CHECKLISTS, deep=False):
        if path.endswith(".yaml"):
            yield from snap.docs.file(path, Checklist, _read).problems
        elif path.endswith(".yml"):
            yield Problem(path, None, "warning", "is not read. End its name in .yaml.")


def proposal_problems(path: str, content: str) -> Iterator[Problem]:
    """Mistakes in a proposed checklist, which is not yet on disk for `problems` to find."""
    if path.startswith(f"{requirements.CHECKLISTS}/") and path.endswith(".yaml"):
        yield from documents.parse(content, path, _read).problems


def _read(source: Source) -> Checklist:
    _report_unknown_keys(source)
    if source.problems:
        raise InvalidError
    return source.yaml(Checklist)


def _report_unknown_keys(source: Source) -> None:
    """Elsewhere an unknown key is a warning. Here it is an error, because ignoring it would switch a rule off."""
    from orgos.files import syntax

    mappings = [(Checklist, syntax.parse(source.text, source.path, aliases=True))]
    for record, mapping in mappings:  # which grows by each nested mapping that is met
        field_by_key = records.spellings(record)
        for name, value in mapping.pairs or ():
            field = field_by_key.get(header.key(name))
            if field is None:
                source.report("error", unknown("key", name, record._fields), value.line)
                continue
            field_type = unwrap(record.__annotations__[field])[0]
            if hasattr(field_type, "_fields"):  # a record of its own, such as `Length`
                mappings.append((field_type, value))
