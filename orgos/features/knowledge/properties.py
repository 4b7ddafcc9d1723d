"""What search takes from a file beside its text: its name, its aliases, and the header's other properties."""

import re
from collections.abc import Collection
from typing import NamedTuple

from orgos.features.knowledge import references
from orgos.files import header
from orgos.files.errors import OrgosError

_ALIAS_KEYS = ("alias", "aliases")
# A key at the margin, and all up to the next. The header is taken as text, so any YAML that an editor writes will do.
_PROPERTY = r"(?m)^([^\s#-][^:\n]*):(.*(?:\n(?:[ \t-].*|$))*)"
_DATE = r"\d{4}-\d\d-\d\d"


class Properties(NamedTuple):
    names: tuple[str, ...]  # the file's own, and its aliases
    lines: str  # each property as `key: value`


def read(content: str, path: str, known_keys: Collection[str]) -> Properties:
    """`known_keys` are those that orgos reads itself, as `header.key` spells them."""
    # A date in the name is searched as the document's date, and not as three numbers.
    names = [re.sub(_DATE, " ", references.stem(path))]
    lines = []
    for key, written in re.findall(_PROPERTY, _header_text(content, path, known_keys)):
        value = " ".join(written.split())
        if header.key(key) in _ALIAS_KEYS:
            names.append(value)
        if value and header.key(key) not in known_keys:
            lines.append(f"{key}: {value}")
    return Properties(names=tuple(names), lines="\n".join(lines))


def _header_text(content: str, path: str, known_keys: Collection[str]) -> str:
    try:
        return header.split(content, path, keys=known_keys).header
    except OrgosError:
        return ""  # such a header is searched as part of the text
