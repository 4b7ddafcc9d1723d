"""JSON Schemas for the files that people write, generated from the records that read them."""

from collections.abc import Iterator, Sequence
from typing import Any, Literal, get_args, get_origin

from orgos.core.feature import Feature
from orgos.core.state import priorities
from orgos.files import records, times
from orgos.files.records import Also, Spelled

Schema = dict[str, Any]
# A field cannot be called by a word of Python's. A channel's `token` exists only to be refused.
_CALLED = {"sender": "from", "serves": "for", "lines": "", "token": ""}
# YAML's types are not orgos's: `90`, `yes` and `2026` are all text to it, and nothing means the default.
_SCALAR = ["string", "number", "boolean", "null"]
_SUGGESTED: dict[Any, tuple[str, ...]] = {
    priorities.parse_priority: priorities.PRIORITIES,
    priorities.parse_wake: (*priorities.PRIORITIES, "never"),
    times.parse_duration: ("30m", "4h", "1d"),
    times.parse_deadline: ("4h", "24h", "7d"),
    times.parse_expiry: ("7d", "never"),
}


def kinds(features: Sequence[Feature]) -> dict[str, str]:
    """Each kind of file by its name, and where it lies."""
    return {keys.kind.name: keys.kind.pattern for feature in features for keys in feature.file_keys()}


def of(kind: str, features: Sequence[Feature]) -> Schema:
    path = kinds(features)[kind]
    schema: Schema = {}
    for record in readers(kind, features):
        schema = _merged(schema, _record(record))
    if kind == "company":
        names = {name for feature in features for name in feature.runner_kinds()}
        schema["properties"]["runners"]["additionalProperties"]["properties"]["kind"]["examples"] = sorted(
            names
        )
    if kind == "schedules":
        names = {name for feature in features for name in (*feature.built_in_jobs(), *feature.job_prompts())}
        schema["properties"]["jobs"]["additionalProperties"]["properties"]["do"]["examples"] = sorted(names)
    title = f"orgos: the header of {path}" if path.endswith(".md") else f"orgos: {path}"
    return {"$schema": "http://json-schema.org/draft-07/schema#", "title": title} | schema


def readers(kind: str, features: Sequence[Feature]) -> Iterator[Any]:
    return (keys.record for feature in features for keys in feature.file_keys() if keys.kind.name == kind)


def _record(record: Any) -> Schema:
    """Other spellings are patterns, so that an editor checks them but offers only the usual one."""
    schema: Schema = {"type": ["object", "null"], "properties": {}}
    for field, hint in record.__annotations__.items():
        if not (name := _CALLED.get(field, field)):
            continue
        value, default = _value(hint), record._field_defaults.get(field)
        also = [n for mark in records.unwrap(hint)[1] if isinstance(mark, Also) for n in (field, *mark.names)]
        if others := [other for other in dict.fromkeys(also) if other != name]:
            schema.setdefault("patternProperties", {})[f"^({'|'.join(others)})$"] = dict(value)
        if field not in record._field_defaults:
            schema.setdefault("allOf", []).append({"anyOf": [{"required": [one]} for one in (name, *others)]})
        if default and isinstance(default, str | int | float):
            value["default"] = _duration(default) if hint == records.Duration else default
        schema["properties"][name] = value
    return schema


def _value(written: Any) -> Schema:
    hint, marks = records.unwrap(written)
    if spelled := next((mark for mark in marks if isinstance(mark, Spelled)), None):
        if spelled.shaped:
            return {}
        examples = _SUGGESTED.get(spelled.convert)
        return {"type": _SCALAR} | ({"examples": list(examples)} if examples else {})
    if hint is Any:
        return {}
    if hasattr(hint, "_fields"):
        return _record(hint)
    if get_origin(hint) is dict:
        return {"type": ["object", "null"], "additionalProperties": _value(get_args(hint)[1])}
    if get_origin(hint) is tuple:
        return {"anyOf": [{"type": "array", "items": _value(get_args(hint)[0])}, {"type": _SCALAR}]}
    if get_origin(hint) is Literal:
        return {"enum": [*filter(None, get_args(hint)), None]}
    if hint is bool:  # editors read YAML 1.2, in which these words are text
        return {"anyOf": [{"type": ["boolean", "null"]}, {"enum": ["yes", "no", "on", "off"]}]}
    if hint in (int, float):  # as text: 12,000 or $5
        number = "integer" if hint is int else "number"
        return {"type": [number, "string", "null"], "minimum": 0, "pattern": r"^\$?[0-9][0-9,_.]*$"}
    return {"type": _SCALAR}


def _duration(seconds: Any) -> str:
    return f"{seconds / 60:g}m" if seconds % 60 == 0 else f"{seconds:g}s"


def _merged(old: Any, new: Any) -> Any:
    if isinstance(old, dict) and isinstance(new, dict):
        return old | {key: _merged(old.get(key), value) for key, value in new.items()}
    return new
