"""JSON Schemas, generated from the records that read the files."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any, Literal, get_args, get_origin

from orgos.core.feature import Feature
from orgos.core.state import keys, priorities
from orgos.files import records, times
from orgos.files.records import Also, Spelled
from orgos.files.stored import unwrap

Schema = dict[str, object]

_DRAFT = "http://json-schema.org/draft-07/schema#"
# A field cannot be called by a word of Python's, so these have another name in a file.
_KEY_BY_FIELD = {"sender": "from", "serves": "for", "begins": "from"}
# `lines` is filled in by the reader, and a channel's `token` exists only to be refused.
_UNWRITTEN_FIELDS = ("lines", "token")
# YAML's types are not orgos's: `90`, `yes` and `2026` are all text to it, and nothing means the default.
_SCALAR = ["string", "number", "boolean", "null"]
_EXAMPLES_BY_PARSER: dict[object, tuple[str, ...]] = {
    priorities.parse_priority: priorities.PRIORITIES,
    priorities.parse_wake: (*priorities.PRIORITIES, "never"),
    times.parse_duration: ("30m", "4h", "1d"),
    times.parse_deadline: ("4h", "24h", "7d"),
    times.parse_expiry: ("7d", "never"),
}
_SECONDS_A_MINUTE = 60


def file_patterns(features: Sequence[Feature]) -> dict[str, str]:
    """Where each kind of file lies, by the kind's name."""
    return {entry.kind.name: entry.kind.pattern for feature in features for entry in feature.file_keys()}


def reading_records(kind: str, features: Sequence[Feature]) -> Iterator[type]:
    """Several features may read one kind of file, each for its own keys."""
    return (entry.record for feature in features for entry in feature.file_keys() if entry.kind.name == kind)


def build_schema(kind: str, features: Sequence[Feature]) -> Schema:
    pattern = file_patterns(features)[kind]
    subject = f"the header of {pattern}" if pattern.endswith(".md") else pattern
    schema: Schema = {"$schema": _DRAFT, "title": f"orgos: {subject}"}
    for record in reading_records(kind, features):
        schema = _merged(schema, _record_schema(record))
    if kind == keys.COMPANY.name:
        runner_kinds = (name for feature in features for name in feature.runner_kinds())
        schema = _merged(schema, _examples(section="runners", key="kind", names=runner_kinds))
    if kind == keys.SCHEDULES.name:
        actions = (
            name for feature in features for name in (*feature.built_in_jobs(), *feature.job_prompts())
        )
        schema = _merged(schema, _examples(section="jobs", key="do", names=actions))
    return schema


def _examples(section: str, key: str, names: Iterable[str]) -> Schema:
    """The part of a schema that offers `names` for `key`, in every entry of `section`."""
    entry = {"properties": {key: {"examples": sorted(set(names))}}}
    return {"properties": {section: {"additionalProperties": entry}}}


def _record_schema(record: Any) -> Schema:
    properties: dict[str, Schema] = {}
    patterns: dict[str, Schema] = {}
    requirements: list[Schema] = []
    schema: Schema = {"type": ["object", "null"], "properties": properties}
    for field, hint in record.__annotations__.items():
        if field in _UNWRITTEN_FIELDS:
            continue
        key = _KEY_BY_FIELD.get(field, field)
        other_keys = [name for name in _spellings(field, hint) if name != key]
        properties[key] = _value_schema(hint) | _default(hint, record._field_defaults.get(field))
        if other_keys:
            # As a pattern, so that an editor checks these but offers only the usual key.
            patterns[f"^({'|'.join(other_keys)})$"] = _value_schema(hint)
            schema["patternProperties"] = patterns
        if field not in record._field_defaults:
            requirements.append({"anyOf": [{"required": [name]} for name in (key, *other_keys)]})
            schema["allOf"] = requirements
    return schema


def _spellings(field: str, hint: object) -> list[str]:
    """Empty for a field that has only one."""
    _, marks = unwrap(hint)
    names = (name for mark in marks if isinstance(mark, Also) for name in (field, *mark.names))
    return list(dict.fromkeys(names))


def _default(hint: object, default: object) -> Schema:
    if not default or not isinstance(default, str | int | float):
        return {}
    if hint == records.Duration:
        return {"default": _duration_text(float(default))}
    return {"default": default}


def _value_schema(annotation: object) -> Schema:
    hint, marks = unwrap(annotation)
    if spelled := next((mark for mark in marks if isinstance(mark, Spelled)), None):
        return _spelled_schema(spelled)
    if hint is Any:
        return {}
    if hasattr(hint, "_fields"):
        return _record_schema(hint)
    if get_origin(hint) is dict:
        return {"type": ["object", "null"], "additionalProperties": _value_schema(get_args(hint)[1])}
    if get_origin(hint) is tuple:
        return {"anyOf": [{"type": "array", "items": _value_schema(get_args(hint)[0])}, {"type": _SCALAR}]}
    return _scalar_schema(hint)


def _spelled_schema(spelled: Spelled) -> Schema:
    if spelled.shaped:
        return {}
    if examples := _EXAMPLES_BY_PARSER.get(spelled.convert):
        return {"type": _SCALAR, "examples": list(examples)}
    return {"type": _SCALAR}


def _scalar_schema(hint: object) -> Schema:
    if get_origin(hint) is Literal:
        return {"enum": [*filter(None, get_args(hint)), None]}
    if hint is bool:
        # Editors read YAML 1.2, in which these words are text.
        return {"anyOf": [{"type": ["boolean", "null"]}, {"enum": ["yes", "no", "on", "off"]}]}
    if hint in (int, float):
        # A number may be written as text: 12,000 or $5.
        number = "integer" if hint is int else "number"
        return {"type": [number, "string", "null"], "minimum": 0, "pattern": r"^\$?[0-9][0-9,_.]*$"}
    return {"type": _SCALAR}


def _duration_text(seconds: float) -> str:
    minutes, remainder = divmod(seconds, _SECONDS_A_MINUTE)
    return f"{seconds:g}s" if remainder else f"{minutes:g}m"


def _merged(old: Schema, new: Schema) -> Schema:
    """Objects are merged at every depth. Any other value of `new` replaces the old one."""
    merged = dict(old)
    for key, value in new.items():
        earlier = old.get(key)
        if isinstance(earlier, dict) and isinstance(value, dict):
            merged[key] = _merged(earlier, value)
        else:
            merged[key] = value
    return merged
