"""Typed records from what people wrote. Owns pydantic.

A record is a NamedTuple, and its annotations say how each key is read:

    str, bool, int, float, Literal[...]     text, or a scalar that pydantic validates
    tuple[X, ...]                           a list, or one value, or `a, b`
    dict[str, X]                            named entries; with `X | None` a bad entry is None and spares the rest
    another record, Any                     a mapping of its own; anything, as plain text, lists and dicts
    Annotated[X, Spelled(convert)]          text through `convert`, which raises ValueError with the remedy
    Annotated[X, Also("other", "names")]    other spellings of the key

A field `lines: dict[str, int]` receives each key's line, and the record's own under "". A method
`validate(self)` may raise ValueError for a rule that spans keys.
"""

import re
from collections.abc import Callable
from functools import cache
from typing import (
    TYPE_CHECKING,
    Annotated,
    Any,
    Literal,
    NamedTuple,
    TypeVar,
    cast,
    get_args,
    get_origin,
)

from orgos.files import header, times
from orgos.files.errors import OrgosError, Problem, nearest, unknown
from orgos.files.stored import unwrap

if TYPE_CHECKING:
    from orgos.files.nodes import Node

R = TypeVar("R")
_WHOLE_FILE = "this"  # stands for a key's name where the value is the file itself
_SHORT_KEY = 4  # letters, in which one slip makes a larger difference
_QUOTED_LENGTH = 40  # of a value in a message
_ANY_CHARACTER = "any character"  # marks a key whose text may have a NUL
_LARGEST_NUMBER = 1e15
_WANTED = {bool: "yes or no", int: "a whole number, 0 or more", float: "a number, 0 or more, like 2.5"}


class Spelled(NamedTuple):
    """Marks a key whose value is read by a function of its own."""

    convert: Callable[[Any], Any]
    shaped: bool = False  # `convert` also takes lists and mappings, as plain values


class Also:
    """Marks a key that may be written under these names too."""

    def __init__(self, *names: str) -> None:
        self.names = names


def _parse_command(value: object) -> tuple[str, ...]:
    """A list of words, or one line. A line that needs a shell gets one."""
    import shlex

    if isinstance(value, str):
        if re.search(r"[|&;<>$`*]", value):
            return ("sh", "-c", value)
        value = shlex.split(value)
    if not isinstance(value, list) or not value or not all(isinstance(word, str) for word in value):
        raise ValueError("is not a command. Write it like [python3, agent.py].")
    return tuple(value)


Duration = Annotated[float, Spelled(times.parse_duration)]
Time = Annotated[times.When, Spelled(times.parse_time)]
Deadline = Annotated[times.When, Spelled(times.parse_deadline)]
Expiry = Annotated[times.When, Spelled(times.parse_expiry)]
Zone = Annotated[str, Spelled(times.parse_zone)]
Prose = Annotated[str, _ANY_CHARACTER]  # is never part of a path or a command
Word = Annotated[str, Spelled(str.casefold)]
Argv = Annotated[tuple[str, ...], Spelled(_parse_command, shaped=True)]


class InvalidError(Exception):
    """Reading stopped; the reasons are in `Source.problems`."""


class Source:
    """One file's text on its way to a record, gathering every problem met."""

    def __init__(self, text: str, path: str) -> None:
        self.text = text
        self.path = path
        self.body = text
        self.problems: list[Problem] = []

    def header(self, record: type[R], *, mail: bool = False) -> R:
        """Read a Markdown file's header, and set `body`. With `mail`, the header needs no --- around it."""
        keys = spellings(cast(Any, record))
        parts = header.split(self.text, self.path, mail_keys=keys if mail else (), keys=keys)
        self.body = parts.body
        return self._parse(record, parts.header, parts.line, aliases=False)

    def yaml(self, record: type[R]) -> R:
        return self._parse(record, self.text, 1, aliases=True)

    def report(self, severity: Literal["error", "warning"], message: str, line: int | None = None) -> None:
        self.problems.append(Problem(self.path, line, severity, message))

    def _parse(self, record: type[R], text: str, line: int, *, aliases: bool) -> R:
        from orgos.files import syntax

        result: R = self._read(record, syntax.parse(text, self.path, line, aliases=aliases), _WHOLE_FILE)
        return result

    def _read(self, hint: Any, node: "Node", name: str) -> Any:
        """The node as the type that `hint` annotates. `name` is its key, with which an error opens."""
        hint, marks = unwrap(hint)
        spelled = _spelled(marks)
        try:
            if _ANY_CHARACTER not in marks:
                _refuse_nul(node, deep=hint is Any or spelled is not None)
            if spelled:
                return spelled.convert(node.plain() if spelled.shaped else _text(node))
            if hint is Any:
                return node.plain()
            if _is_record(hint):
                return self._record(hint, node)
            if get_origin(hint) is dict:
                _, entry_hint = get_args(hint)
                return self._entries(entry_hint, node)
            if get_origin(hint) is tuple:
                item_hint = get_args(hint)[0]
                return tuple(self._read(item_hint, item, name) for item in _list_items(node))
            return _scalar(hint, _text(node))
        except ValueError as error:
            self.report("error", str(error) if name == _WHOLE_FILE else f"{name}: {error}", node.line)
            raise InvalidError from None

    def _record(self, record: Any, node: "Node") -> Any:
        """Reads every key before it gives up, so that all mistakes are reported at once."""
        known = spellings(record)
        values: dict[str, object] = {}
        lines = {"": node.line}
        is_valid = True
        for name, value in _pairs(node):
            field = known.get(header.key(name))
            if field is None:
                self._report_unknown(record, name, value)
                continue
            if value.text is not None and not value.text.strip():
                continue  # a key that is left empty has its default
            try:
                read = self._read(record.__annotations__[field], value, name)
            except InvalidError:
                is_valid = False
                continue
            if values.setdefault(field, read) != read:
                message = f"'{name}' is given twice with different values (also on line {lines[field]})."
                self.report("error", f"{message} Keep one; write several as a list: [a, b].", value.line)
                is_valid = False
            lines.setdefault(field, value.line)
        if not is_valid:
            raise InvalidError
        if "lines" in record._fields:
            values["lines"] = lines
        return _build(record, values)

    def _report_unknown(self, record: Any, name: str, value: "Node") -> None:
        """Only what looks like a slip: any other key may be another record's, or the writer's own."""
        known = spellings(record)
        cutoff = 0.8 if len(name) > _SHORT_KEY else 0.75
        if near := nearest(header.key(name), known, cutoff):
            field = known[near]
            # `near` has lost its underscores, which the field's own name still has.
            meant = field if header.key(field) == near else near
            self.report("warning", f"'{name}' is ignored. Did you mean '{meant}'?", value.line)
        elif parent := _likely_parent(value, record):
            self.report("warning", f"'{name}' is ignored. Indent it under '{parent}:'.", value.line)

    def _entries(self, hint: Any, node: "Node") -> dict[str, object]:
        entries: dict[str, object] = {}
        for name, value in _pairs(node):
            try:
                read = self._read(hint, value, name)
                if name in entries and entries[name] != read:
                    self.report("error", f"'{name}' is defined twice. Rename or remove one.", value.line)
                    raise InvalidError
                entries[name] = read
            except InvalidError:
                may_be_none = type(None) in get_args(hint)
                if not may_be_none:
                    raise
                entries[name] = None
        return entries


def convert(hint: Any, text: str, name: str) -> Any:
    """Read one value, such as a command's option, as a key of that type would be read."""
    hint, marks = unwrap(hint)
    spelled = _spelled(marks)
    try:
        return spelled.convert(text.strip()) if spelled else _scalar(hint, text.strip())
    except ValueError as error:
        raise OrgosError(f"{name}: {error}") from None


@cache
def spellings(record: Any) -> dict[str, str]:
    """Each way to write a key, and the field that it fills."""
    known: dict[str, str] = {}
    for field, hint in record.__annotations__.items():
        others = [name for mark in unwrap(hint)[1] if isinstance(mark, Also) for name in mark.names]
        known |= {header.key(name): field for name in (field, *others) if field != "lines"}
    return known


def _spelled(marks: tuple[object, ...]) -> Spelled | None:
    return next((mark for mark in marks if isinstance(mark, Spelled)), None)


def _likely_parent(stray: "Node", record: Any) -> str | None:
    """The key under which this mapping seems to belong, as `jobs` for a job that was not indented."""
    if not stray.pairs:
        return None
    first_keys = [header.key(name) for name, _ in stray.pairs[:2]]
    for field, hint in record.__annotations__.items():
        field_type, _ = unwrap(hint)
        if get_origin(field_type) is not dict:
            continue
        entry_type, _ = unwrap(get_args(field_type)[1])
        if _is_record(entry_type) and all(key in spellings(entry_type) for key in first_keys):
            return str(field)
    return None


def _is_record(hint: Any) -> bool:
    return hasattr(hint, "_fields")


def _build(record: Any, values: dict[str, object]) -> Any:
    if missing := [field for field in record._fields if field not in values | record._field_defaults]:
        raise ValueError(f"'{missing[0]}' is missing. Add it.")
    built = record(**values)
    if hasattr(built, "validate"):
        built.validate()
    return built


def _refuse_nul(node: "Node", *, deep: bool) -> None:
    """No path, argument or variable can hold one. `deep` is for a value whose parts are not read one by one."""
    pairs = node.pairs or []
    if "\0" in (node.text or "") or any("\0" in name for name, _ in pairs):
        raise ValueError("has a NUL character, which cannot be seen. Type the line again.")
    for item in node.items or []:
        _refuse_nul(item, deep=deep)
    if deep:
        for _, value in pairs:
            _refuse_nul(value, deep=True)


def _pairs(node: "Node") -> "list[tuple[str, Node]]":
    if node.pairs is None and (node.text or node.items):
        instead = "a list" if node.items else f"'{str(node.text)[:_QUOTED_LENGTH]}'"
        raise ValueError(f"expected 'key: value' lines, and found {instead}. Check the colons and any {{ }}.")
    return node.pairs or []


def _list_items(node: "Node") -> "list[Node]":
    if node.items is not None:
        return [item for item in node.items if item.text != ""]
    if node.text is None:
        return [node]  # one mapping stands for a list of one
    return [node._replace(text=part.strip()) for part in re.split("[,;，、]", node.text) if part.strip()]


def _text(node: "Node") -> str:
    if node.items and len(node.items) == 1:
        return _text(node.items[0])
    if node.text is None:
        raise ValueError(
            "expected one value, and found a list or keys. Write one, in quotes if it has brackets."
        )
    return node.text.strip()


def _scalar(hint: Any, text: str) -> Any:
    if hint is str:
        return text
    if get_origin(hint) is Literal:
        if text.casefold() not in get_args(hint):
            raise ValueError(unknown("value", text, get_args(hint)))
        return text.casefold()
    try:
        number = re.sub(r"^\$|,(?=\d{3}(\D|$))", "", text)  # as in $1,200
        return _validator(hint).validate_python(number)
    except ValueError:
        wanted = _WANTED.get(hint, _WANTED[float])
        raise ValueError(f"'{text[:_QUOTED_LENGTH]}' cannot be used. Write {wanted}.") from None


@cache
def _validator(hint: Any) -> Any:
    from pydantic import Field, TypeAdapter

    return TypeAdapter(hint if hint is bool else Annotated[hint, Field(ge=0, le=_LARGEST_NUMBER)])
