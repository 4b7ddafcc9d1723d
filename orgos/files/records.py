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
import types
from collections.abc import Callable
from functools import cache
from typing import (
    TYPE_CHECKING,
    Annotated,
    Any,
    Literal,
    NamedTuple,
    TypeVar,
    Union,
    cast,
    get_args,
    get_origin,
)

from orgos.files import header, times
from orgos.files.errors import OrgosError, Problem, nearest, unknown

if TYPE_CHECKING:
    from orgos.files.syntax import Node

R = TypeVar("R")


class Spelled(NamedTuple):
    convert: Callable[[Any], Any]
    shaped: bool = False  # `convert` also takes lists and mappings, as plain values


class Also:
    def __init__(self, *names: str) -> None:
        self.names = names


def _argv(value: Any) -> tuple[str, ...]:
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
Word = Annotated[str, Spelled(str.casefold)]
Argv = Annotated[tuple[str, ...], Spelled(_argv, shaped=True)]


class Invalid(Exception):
    """Reading stopped; the reasons are in `Source.problems`."""


class Source:
    """One file's text on its way to a record, gathering every problem met."""

    def __init__(self, text: str, path: str) -> None:
        self.text, self.path = text, path
        self.body = text
        self.problems: list[Problem] = []

    def header(self, record: type[R], *, mail: bool = False) -> R:
        """Read a Markdown file's header, and set `body`."""
        parts = header.split(self.text, self.path, spellings(cast(Any, record)) if mail else ())
        self.body = parts.body
        return self._parse(record, parts.header, parts.line, aliases=False)

    def yaml(self, record: type[R]) -> R:
        return self._parse(record, self.text, 1, aliases=True)

    def report(self, severity: Literal["error", "warning"], message: str, line: int | None = None) -> None:
        self.problems.append(Problem(self.path, line, severity, message))

    def _parse(self, record: type[R], text: str, line: int, *, aliases: bool) -> R:
        from orgos.files import syntax

        result: R = self._read(record, syntax.parse(text, self.path, line, aliases=aliases), "this")
        return result

    def _read(self, hint: Any, node: "Node", name: str) -> Any:
        hint, marks = unwrap(hint)
        try:
            if spelled := next((mark for mark in marks if isinstance(mark, Spelled)), None):
                return spelled.convert(node.plain() if spelled.shaped else _text(node))
            if hint is Any:
                return node.plain()
            if hasattr(hint, "_fields"):
                return self._record(hint, node)
            if get_origin(hint) is dict:
                return self._entries(get_args(hint)[1], node)
            if get_origin(hint) is tuple:
                return tuple(self._read(get_args(hint)[0], item, name) for item in _items(node))
            return _scalar(hint, _text(node))
        except ValueError as error:
            self.report("error", str(error) if name == "this" else f"{name}: {error}", node.line)
            raise Invalid from None

    def _record(self, record: Any, node: "Node") -> Any:
        known, errors = spellings(record), 0
        values: dict[str, Any] = {}
        lines = {"": node.line}
        for name, value in _pairs(node):
            field = known.get(header.key(name))
            if field is None:
                if near := nearest(header.key(name), known, 0.8 if len(name) > 4 else 0.75):
                    meant = known[near] if header.key(known[near]) == near else near
                    self.report("warning", f"'{name}' is ignored. Did you mean '{meant}'?", value.line)
                elif home := _home_of(value, record):
                    self.report("warning", f"'{name}' is ignored. Indent it under '{home}:'.", value.line)
            elif value.text is None or value.text.strip():
                try:
                    read = self._read(record.__annotations__[field], value, name)
                    if values.setdefault(field, read) != read:
                        message = (
                            f"'{name}' is given twice with different values (also on line {lines[field]})."
                        )
                        self.report(
                            "error", f"{message} Keep one; write several as a list: [a, b].", value.line
                        )
                        errors += 1
                    lines.setdefault(field, value.line)
                except Invalid:
                    errors += 1
        if errors:
            raise Invalid
        return _build(record, values | ({"lines": lines} if "lines" in record._fields else {}))

    def _entries(self, hint: Any, node: "Node") -> dict[str, Any]:
        entries: dict[str, Any] = {}
        for name, value in _pairs(node):
            try:
                read = self._read(hint, value, name)
                if name in entries and entries[name] != read:
                    self.report("error", f"'{name}' is defined twice. Rename or remove one.", value.line)
                    raise Invalid
                entries[name] = read
            except Invalid:
                if type(None) not in get_args(hint):
                    raise
                entries[name] = None
        return entries


def convert(hint: Any, text: str, name: str) -> Any:
    """Read one value, such as a command's option, as a key of that type would be read."""
    spelled = next((mark for mark in unwrap(hint)[1] if isinstance(mark, Spelled)), None)
    try:
        return spelled.convert(text.strip()) if spelled else _scalar(hint, text.strip())
    except ValueError as error:
        raise OrgosError(f"{name}: {error}") from None


def unwrap(hint: Any) -> tuple[Any, tuple[Any, ...]]:
    """The type under any `Annotated` and `| None`, and the marks on it."""
    marks: tuple[Any, ...] = ()
    while get_origin(hint) in (Annotated, Union, types.UnionType):
        marks += getattr(hint, "__metadata__", ())
        hint = get_args(hint)[0]
    return hint, marks


@cache
def spellings(record: Any) -> dict[str, str]:
    """Each way to write a key, and the field that it fills."""
    known: dict[str, str] = {}
    for field, hint in record.__annotations__.items():
        others = [name for mark in unwrap(hint)[1] if isinstance(mark, Also) for name in mark.names]
        known |= {header.key(name): field for name in (field, *others) if field != "lines"}
    return known


def _home_of(stray: "Node", record: Any) -> str | None:
    """The field of named entries that this mapping looks like one of, such as a job beside `jobs`."""
    keys = [header.key(name) for name, _ in stray.pairs or ()]
    for field, hint in record.__annotations__.items() if keys else ():
        entries = unwrap(hint)[0]
        entry = unwrap(get_args(entries)[1])[0] if get_origin(entries) is dict else None
        if hasattr(entry, "_fields") and all(key in spellings(entry) for key in keys[:2]):
            return str(field)
    return None


def _build(record: Any, values: dict[str, Any]) -> Any:
    if missing := [field for field in record._fields if field not in values | record._field_defaults]:
        raise ValueError(f"'{missing[0]}' is missing. Add it.")
    built = record(**values)
    if hasattr(built, "validate"):
        built.validate()
    return built


def _pairs(node: "Node") -> "list[tuple[str, Node]]":
    if node.pairs is None and (node.text or node.items):
        found = "a list" if node.items else f"'{str(node.text)[:40]}'"
        raise ValueError(f"expected 'key: value' lines, and found {found}. Check the colons and any {{ }}.")
    return node.pairs or []


def _items(node: "Node") -> "list[Node]":
    if node.text is None:
        return [node] if node.items is None else [item for item in node.items if item.text != ""]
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
        return _adapter(hint).validate_python(re.sub(r"^\$|,(?=\d{3}(\D|$))", "", text))
    except ValueError:
        wanted = {bool: "yes or no", int: "a whole number, 0 or more"}.get(
            hint, "a number, 0 or more, like 2.5"
        )
        raise ValueError(f"'{text[:40]}' cannot be used. Write {wanted}.") from None


@cache
def _adapter(hint: Any) -> Any:
    from pydantic import Field, TypeAdapter

    return TypeAdapter(hint if hint is bool else Annotated[hint, Field(ge=0, le=1e15)])
