"""Merging two versions of a text with their common ancestor. No result has a conflict marker in it."""

import re
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from orgos.core.state import clone
from orgos.features.sync.git import Git
from orgos.files import header

_WIDTH = 61  # of git's markers here, which no text has by chance
_HUNK = re.compile(
    rf"(?ms)^<{{{_WIDTH}}} [^\n]*\n(.*?)^\|{{{_WIDTH}}} [^\n]*\n(.*?)^={{{_WIDTH}}}\r?\n(.*?)^>{{{_WIDTH}}} [^\n]*\n"
)
_HEADER = re.compile(r"(?s)(\ufeff?\s*---[ \t]*\r?\n)(.*?\n)??(---[ \t]*(?:\r?\n.*)?)")
_BLOCK = re.compile(r"(?ms)^([ \t]*<!-- *orgos:(\w+) *-->[ \t]*\r?\n)(.*?)(^[ \t]*<!-- */orgos:\2 *-->)")


class Versions(NamedTuple):
    base: str
    ours: str
    theirs: str

    def agreed(self) -> str | None:
        """The result, unless both sides made changes of their own."""
        if self.ours in (self.base, self.theirs):
            return self.theirs
        return self.ours if self.theirs == self.base else None


class Rules(NamedTuple):
    markdown: bool = False  # its header merges by key, and its marked blocks by their own rules
    log: bool = False  # what both sides add at one place is all kept
    later: str = ""  # ours or theirs: who set its keys or blocks last, where the journal knows


class Merged(NamedTuple):
    text: str
    clean: bool  # if not, `text` has their side wherever both changed the same lines


def merge(git: Git, versions: Versions, rules: Rules) -> Merged:
    if "\r\n" in "".join(versions) and not all("\r\n" in version for version in versions if version):
        # One side's editor changed every line's ending, which is no edit of every line.
        found = merge(git, Versions(*(version.replace("\r\n", "\n") for version in versions)), rules)
        return found._replace(text=found.text.replace("\n", "\r\n")) if "\r\n" in versions.theirs else found
    if not rules.markdown:
        return _lines(git, versions, rules.log)
    versions = _with_blocks_merged(versions, rules)
    base, ours, theirs = (_HEADER.fullmatch(version) for version in versions)
    if not (ours and theirs and (base or not versions.base)):
        return _lines(git, versions, rules.log)
    keys = _keys(Versions(*((found and found[2]) or "" for found in (base, ours, theirs))), rules)
    body = _lines(git, Versions(base[3] if base else "", ours[3], theirs[3]), rules.log)
    return Merged(theirs[1] + keys.text + body.text, keys.clean and body.clean)


def line_set(versions: Versions) -> str:
    """Our lines without those that they removed, and then the ones that they added."""
    base, ours, theirs = (_split(_ended(version)) for version in versions)
    removed, known = set(base) - set(theirs), {*base, *ours}
    return "".join(
        [line for line in ours if line not in removed] + [line for line in theirs if line not in known]
    )


def _lines(git: Git, versions: Versions, log: bool) -> Merged:
    if (agreed := versions.agreed()) is not None:
        return Merged(agreed, True)
    if log and not versions.base:
        versions = versions._replace(base=_common_opening(versions))
    with TemporaryDirectory(dir=git.root / clone.OWN) as folder:
        for name, version in versions._asdict().items():
            Path(folder, name).write_bytes(_ended(version).encode())
        files = (f"{folder}/{name}" for name in ("ours", "base", "theirs"))
        options = ("--stdout", "--diff3", f"--marker-size={_WIDTH}")
        marked = git.raw("merge-file", *options, *files, ok=range(128)).decode()
    hunks = [_hunk(Versions(found[2], found[1], found[3]), log) for found in _HUNK.finditer(marked)]
    texts = (hunk.text for hunk in hunks)
    return Merged(_HUNK.sub(lambda _: next(texts), marked), all(hunk.clean for hunk in hunks))


def _hunk(versions: Versions, log: bool) -> Merged:
    """git takes changes to neighbouring lines for a conflict. Only the same lines are one here."""
    if (agreed := versions.agreed()) is not None:
        return Merged(agreed, True)
    base, ours, theirs = versions
    if log and not base:
        return Merged(max(ours, theirs, key=len) if _one_extends(ours, theirs) else theirs + ours, True)
    for one, other in ((ours, theirs), (theirs, ours)) if base else ():
        if one.startswith(base) and not other.startswith(base):
            return Merged(other + one.removeprefix(base), True)
    rows = [_split(version) for version in versions]
    if len(rows[0]) == len(rows[1]) == len(rows[2]):
        lines = [Versions(*row).agreed() for row in zip(*rows, strict=True)]
        return Merged(
            "".join(line or own for line, own in zip(lines, rows[2], strict=True)), None not in lines
        )
    return Merged(theirs, False)


def _one_extends(one: str, other: str) -> bool:
    return one.startswith(other) or other.startswith(one)


def _common_opening(versions: Versions) -> str:
    """The lines that a log starts with on both sides, such as its title."""
    pairs = list(zip(_split(versions.ours), _split(versions.theirs), strict=False))
    same = next((number for number, (ours, theirs) in enumerate(pairs) if ours != theirs), len(pairs))
    return "".join(line for line, _ in pairs[:same])


def _keys(versions: Versions, rules: Rules) -> Merged:
    base, ours, theirs = (_entries(version) for version in versions)
    lines, clean = [], True
    for key in theirs | ours:
        entry = Versions(*(entries.get(key, "") for entries in (base, ours, theirs)))
        if (value := entry.agreed()) is None:
            value, clean = entry.ours if rules.later == "ours" else entry.theirs, clean and bool(rules.later)
        lines.append(value)
    return Merged("".join(lines), clean)


def _entries(lines: str) -> dict[str, str]:
    """A header's keys, each with its line and those that continue it."""
    entries: dict[str, str] = {}
    key = ""
    for line in _split(lines):
        if found := re.match(r"(\w[\w -]*):", line):
            key = header.key(found[1])
        entries[key] = entries.get(key, "") + line
    return entries


def _with_blocks_merged(versions: Versions, rules: Rules) -> Versions:
    """Give all three the same content in each block that orgos writes, so that only people's lines can clash."""
    found = [{block[2]: block[3] for block in _BLOCK.finditer(version)} for version in versions]
    merged = {}
    for name in [name for name in found[2] if name in found[1]]:
        inner = Versions(*(blocks.get(name, "") for blocks in found))
        latest = inner.ours if rules.later == "ours" else inner.theirs
        agreed = inner.agreed()
        merged[name] = agreed if agreed is not None else line_set(inner) if name == "lessons" else latest
    # A block that both sides have added is theirs alone, or the two would clash at the end of the file.
    ours = _BLOCK.sub(
        lambda block: "\0" if block[2] in merged and block[2] not in found[0] else block[0], versions.ours
    )
    versions = versions._replace(ours=re.sub(r"(?:\r?\n)?\0(?:\r?\n)?", "", ours))
    return Versions(*(_refilled(version, merged) for version in versions))


def _refilled(version: str, merged: dict[str, str]) -> str:
    return _BLOCK.sub(lambda block: block[1] + merged.get(block[2], block[3]) + block[4], version)


def _split(version: str) -> list[str]:
    return re.findall(r"[^\n]*\n|[^\n]+", version)


def _ended(version: str) -> str:
    return f"{version}\n" if version and not version.endswith("\n") else version
