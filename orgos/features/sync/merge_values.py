"""Whether a merged text says what the two sides said, value by value.

Mappings merge by key. Anything else, such as a list, is one value, and must be as one of the sides wrote it.
"""

from typing import Literal, NamedTuple

from orgos.features.sync.merge_text import Versions
from orgos.files import header, syntax
from orgos.files.errors import OrgosError

# In order of gravity. In a clash both sides changed one value, and the merged text has one of the two.
Finding = Literal["faithful", "clash", "wrong"]
_UNREADABLE = object()


class _Values(NamedTuple):
    """One place in each version: text, a list, a mapping, or None where it has no such key."""

    base: object
    ours: object
    theirs: object
    merged: object

    def under(self, key: str) -> "_Values":
        return _Values(*(value.get(key) if isinstance(value, dict) else None for value in self))


def judge(path: str, merged: str, versions: Versions) -> Finding:
    """Of a YAML file, or the header of a Markdown one."""
    values = _Values(*(_read(path, version) for version in (*versions, merged)))
    if values.merged is _UNREADABLE and _UNREADABLE in (values.ours, values.theirs):
        return "faithful"  # it says nothing yet, and `orgos check` names it
    return _judge(values, depth=0)


def _judge(values: _Values, depth: int) -> Finding:
    if values.ours in (values.base, values.theirs):
        return "faithful" if values.merged == values.theirs else "wrong"
    if values.theirs == values.base:
        return "faithful" if values.merged == values.ours else "wrong"
    if not _merges_by_key(values, depth):
        return "clash" if values.merged in (values.ours, values.theirs) else "wrong"
    keys = {key for value in values if isinstance(value, dict) for key in value}
    findings = {_judge(values.under(key), depth + 1) for key in keys}
    if "wrong" in findings:
        return "wrong"
    return "clash" if "clash" in findings else "faithful"


def _merges_by_key(values: _Values, depth: int) -> bool:
    # A key whose last entry was removed is left with no text.
    if not all(
        isinstance(value, dict) or value == "" for value in (values.ours, values.theirs, values.merged)
    ):
        return False
    if values.base is None:
        # Both sides may begin a section such as `jobs`. Two new jobs of one name are not one job.
        return depth <= 1
    return isinstance(values.base, dict) or values.base == ""


def _read(path: str, version: str) -> object:
    content = version.removeprefix("\ufeff").replace("\r\n", "\n")
    try:
        if path.endswith(".md"):
            keys = syntax.parse(header.split(content, path).header, path).plain()
            # A header's keys may be spelled in several ways.
            return {header.key(name): keys[name] for name in keys} if isinstance(keys, dict) else keys
        return syntax.parse(content, path, aliases=True).plain()
    except OrgosError:
        return _UNREADABLE
