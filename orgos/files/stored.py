"""Typed records that are stored as JSON objects, such as the journal's events.

A subclass of `Stored` lists its fields as a dataclass does, and mypy checks each use. It is no real dataclass,
since making eighty of those would double the time that a command takes to start.

    str, int, float, bool, Literal[...]     as in JSON
    tuple[X, ...], Mapping[str, X]          a list, an object
    another Stored                          an object
    object                                  any JSON
    Instant                                 seconds since the epoch, stored as ISO 8601
    Annotated[X, Key("from")]               stored under another key than the field's name
    Annotated[X, Codec(load, dump)]         stored in a form of its own

Just the fields that were given are stored, less those that are None. One that is absent reads as its default.
"""

import types
from collections.abc import Callable, Iterable, Mapping
from functools import cache
from typing import (
    Annotated,
    Any,
    ClassVar,
    Literal,
    NamedTuple,
    Self,
    Union,
    dataclass_transform,
    get_args,
    get_origin,
)

from orgos.files import times
from orgos.files.errors import OrgosError

JsonObject = Mapping[str, object]
_REQUIRED = object()  # stands where a field has no default


class MalformedError(OrgosError, ValueError):
    """What is stored does not fit its record, as after an edit by hand.

    The journal skips such an event. A user meets this error only from the `data` that one carries for a feature.
    """

    def __init__(self, key: str) -> None:
        super().__init__(
            f"an event in the journal has a damaged '{key}'. Find its line, and mend or delete it."
        )


class Key(NamedTuple):
    """Marks a field that is stored under another key than its name."""

    name: str


class Codec(NamedTuple):
    """`load` raises ValueError or TypeError for what it cannot read."""

    load: Callable[[Any], object]
    dump: Callable[[Any], object]
    plain: type | None = None  # for speed: a value of exactly this type is taken as it is, without `load`


Instant = Annotated[float, Codec(load=times.from_iso, dump=times.iso)]


class Field:
    """What a field is when it is looked up on the class, so that a query can name it: `RunStarted.role`."""

    def __init__(self, name: str, hint: object, default: object) -> None:
        self.name = name
        self.hint = hint
        self.default = default

    def __get__(self, record: object, owner: type) -> object:
        # A value that was given lies in the record's own dictionary, which Python looks at first.
        return self if record is None else self.default

    @property
    def key(self) -> str:
        marks = unwrap(self.hint)[1]
        return next((mark.name for mark in marks if isinstance(mark, Key)), self.name)

    def dump(self, value: object) -> object:
        return _codec(self.hint).dump(value)


@dataclass_transform(kw_only_default=True, frozen_default=True)
class Stored:
    """The base of such records. Its own dictionary holds just the fields that were given."""

    __hash__ = None  # type: ignore[assignment]  # a field may be a mapping
    _fields: ClassVar[Mapping[str, Field]] = {}

    def __init_subclass__(cls) -> None:
        fields: dict[str, Field] = {}
        for base in reversed(cls.__bases__):
            fields.update(getattr(base, "_fields", {}))
        for name, hint in cls.__annotations__.items():
            if not _is_class_variable(hint):
                fields[name] = Field(name, hint, default=vars(cls).get(name, _REQUIRED))
                setattr(cls, name, fields[name])
        cls._fields = fields

    def __init__(self, **values: object) -> None:
        vars(self).update(values)

    def __eq__(self, other: object) -> bool:
        return type(other) is type(self) and vars(other) == vars(self)

    def __repr__(self) -> str:
        fields = ", ".join(f"{name}={value!r}" for name, value in vars(self).items())
        return f"{type(self).__name__}({fields})"

    @classmethod
    def fields(cls) -> Iterable[Field]:
        return cls._fields.values()

    @classmethod
    def load(cls, data: JsonObject) -> Self:
        """Keys that the record does not know are passed over: another record, or a later version, owns them."""
        record = cls.__new__(cls)
        values = vars(record)
        for name, key, codec, required in cls._layout():
            value = data.get(key)
            if value is None:
                if required:
                    raise MalformedError(key)
            elif type(value) is codec.plain:
                values[name] = value
            else:
                try:
                    values[name] = codec.load(value)
                except (ValueError, TypeError, KeyError, AttributeError) as error:
                    raise MalformedError(key) from error
        return record

    def replace(self, **changes: object) -> Self:
        """A copy with these fields given. mypy cannot check them, so prefer the constructor."""
        assert changes.keys() <= self._fields.keys(), changes.keys() - self._fields.keys()
        return type(self)(**(vars(self) | changes))

    def dump(self) -> dict[str, object]:
        values = vars(self)
        return {
            key: codec.dump(values[name])
            for name, key, codec, _ in self._layout()
            if values.get(name) is not None
        }

    @classmethod
    @cache
    def _layout(cls) -> list[tuple[str, str, Codec, bool]]:
        """Each field's name, key and codec, and whether it is required. Worked out at a record's first use."""
        return [
            (field.name, field.key, _codec(field.hint), field.default is _REQUIRED)
            for field in cls._fields.values()
        ]


def _is_class_variable(hint: object) -> bool:
    return getattr(hint, "__origin__", None) is ClassVar


def unwrap(hint: Any) -> tuple[Any, tuple[Any, ...]]:
    """The type under any `Annotated` and `| None`, and the marks on it."""
    marks: tuple[object, ...] = ()
    while get_origin(hint) in (Annotated, Union, types.UnionType):
        marks += getattr(hint, "__metadata__", ())
        hint = get_args(hint)[0]
    return hint, marks


@cache
def _codec(annotation: Any) -> Codec:
    hint, marks = unwrap(annotation)
    if own := next((mark for mark in marks if isinstance(mark, Codec)), None):
        return own
    if get_origin(hint) is Literal:
        return _one_of(get_args(hint))
    if get_origin(hint) is tuple:
        return _list_of(_codec(get_args(hint)[0]))
    if get_origin(hint) in (Mapping, dict):
        return _object_of(_codec(get_args(hint)[1]))
    if issubclass(hint, Stored):
        return Codec(load=hint.load, dump=hint.dump)
    # JSON does not tell 1.0 from 1.
    accepted = (int, float) if hint is float else hint
    return _instance_of(accepted)._replace(plain=hint)


def _unchanged(value: object) -> object:
    return value


def _instance_of(kind: type | tuple[type, ...]) -> Codec:
    def load(value: object) -> object:
        if not isinstance(value, kind):
            raise TypeError(value)
        return value

    return Codec(load, _unchanged)


def _one_of(choices: tuple[object, ...]) -> Codec:
    def load(value: object) -> object:
        # The program's own copy of the word, which the cache then holds once for all records.
        return choices[choices.index(value)]

    return Codec(load, _unchanged)


def _list_of(item: Codec) -> Codec:
    def load(values: object) -> object:
        if not isinstance(values, list):
            raise TypeError(values)
        return tuple(map(item.load, values))

    return Codec(load, lambda values: [item.dump(value) for value in values])


def _object_of(item: Codec) -> Codec:
    return Codec(
        load=lambda entries: {key: item.load(value) for key, value in entries.items()},
        dump=lambda entries: {key: item.dump(value) for key, value in entries.items()},
    )
