"""Values from other programs' files, which may hold anything under any key. A wrong type reads as empty."""

Object = dict[str, object]


def as_text(value: object) -> str:
    return str(value).strip() if isinstance(value, str | int | float) else ""


def as_object(value: object, *keys: str) -> Object:
    """The object itself, or the one that lies under `keys` in it."""
    for key in keys:
        value = as_object(value).get(key)
    return value if isinstance(value, dict) else {}


def as_list(value: object) -> list[object]:
    """One value is a list of one."""
    if isinstance(value, list):
        return value
    return [value] if value else []


def as_objects(value: object) -> list[Object]:
    return [as_object(entry) for entry in as_list(value)]


def as_names(value: object) -> tuple[str, ...]:
    """A list of names, or `a, b`, with each name once."""
    entries = value.split(",") if isinstance(value, str) else as_list(value)
    return tuple(dict.fromkeys(filter(None, map(as_text, entries))))
