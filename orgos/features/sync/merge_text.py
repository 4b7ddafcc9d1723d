"""Merging two versions of a text with their common ancestor. No result has a conflict marker in it."""

import re
from collections.abc import Callable
from itertools import takewhile
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Literal, NamedTuple

from orgos.core.state import clone
from orgos.features.sync.git import Git
from orgos.files import header

Side = Literal["ours", "theirs"]

_MARKER_WIDTH = 61  # of git's conflict markers here, which no text has by chance
_CONFLICT = re.compile(
    rf"(?ms)^<{{{_MARKER_WIDTH}}} [^\n]*\n(?P<ours>.*?)"
    rf"^\|{{{_MARKER_WIDTH}}} [^\n]*\n(?P<base>.*?)"
    rf"^={{{_MARKER_WIDTH}}}\r?\n(?P<theirs>.*?)"
    rf"^>{{{_MARKER_WIDTH}}} [^\n]*\n"
)
_MOST_CONFLICTS = 127  # `git merge-file` exits with their number, up to this
_HEADER = re.compile(
    r"(?s)(?P<opening>\ufeff?\s*---[ \t]*\r?\n)(?P<keys>.*?\n)??(?P<body>---[ \t]*(?:\r?\n.*)?)"
)
# A part of a file that orgos writes, from `<!-- orgos:NAME -->` to `<!-- /orgos:NAME -->`.
_BLOCK = re.compile(
    r"(?ms)^(?P<opening>[ \t]*<!-- *orgos:(?P<name>\w+) *-->[ \t]*\r?\n)"
    r"(?P<content>.*?)"
    r"(?P<closing>^[ \t]*<!-- */orgos:(?P=name) *-->)"
)


class Versions(NamedTuple):
    base: str
    ours: str
    theirs: str

    def agreed(self) -> str | None:
        """The result, unless both sides made changes of their own."""
        if self.ours in (self.base, self.theirs):
            return self.theirs
        return self.ours if self.theirs == self.base else None

    def later(self, side: Side | None) -> str:
        """Where nobody knows which side wrote last, theirs stands, since it was pushed first."""
        return self.ours if side == "ours" else self.theirs

    def map(self, change: Callable[[str], str]) -> "Versions":
        return Versions(base=change(self.base), ours=change(self.ours), theirs=change(self.theirs))


class Rules(NamedTuple):
    markdown: bool = False  # its header merges by key, and its marked blocks by their own rules
    log: bool = False  # what both sides add at one place is all kept
    later: Side | None = None  # who set its keys or blocks last, where the journal knows


class Merged(NamedTuple):
    text: str
    clean: bool  # if not, `text` has their side wherever both changed the same lines


def merge(git: Git, versions: Versions, rules: Rules) -> Merged:
    if _line_endings_differ(versions):
        # One side's editor changed every line's ending, which is no edit of every line.
        merged = merge(git, versions.map(lambda version: version.replace("\r\n", "\n")), rules)
        if "\r\n" in versions.theirs:
            return merged._replace(text=merged.text.replace("\n", "\r\n"))
        return merged
    if rules.markdown:
        return _merge_markdown(git, versions, rules)
    return _merge_lines(git, versions, rules)


def merge_as_sets(versions: Versions) -> str:
    """Our lines without those that they removed, and then the ones that they added."""
    base, ours, theirs = map(split_lines, versions.map(with_last_newline))
    removed = set(base) - set(theirs)
    known = {*base, *ours}
    kept = [line for line in ours if line not in removed]
    added = [line for line in theirs if line not in known]
    return "".join(kept + added)


def _line_endings_differ(versions: Versions) -> bool:
    uses_crlf = ["\r\n" in version for version in versions if version]
    return any(uses_crlf) and not all(uses_crlf)


def _merge_markdown(git: Git, versions: Versions, rules: Rules) -> Merged:
    versions = _merge_blocks(versions, rules)
    base, ours, theirs = map(_HEADER.fullmatch, versions)
    base_lacks_header = versions.base and not base
    if not ours or not theirs or base_lacks_header:
        return _merge_lines(git, versions, rules)
    keys = _merge_keys(Versions(*(_group(match, "keys") for match in (base, ours, theirs))), rules)
    body = _merge_lines(git, Versions(*(_group(match, "body") for match in (base, ours, theirs))), rules)
    return Merged(theirs["opening"] + keys.text + body.text, clean=keys.clean and body.clean)


def _group(match: re.Match[str] | None, name: str) -> str:
    return (match[name] or "") if match else ""


def _merge_lines(git: Git, versions: Versions, rules: Rules) -> Merged:
    if (agreed := versions.agreed()) is not None:
        return Merged(agreed, clean=True)
    # Both sides began this log. With no base, a title that they share would be kept twice.
    if rules.log and not versions.base:
        versions = versions._replace(base=_common_opening(versions))
    marked = _merge_with_markers(git, versions)
    resolved = [
        _resolve_conflict(Versions(base=match["base"], ours=match["ours"], theirs=match["theirs"]), rules)
        for match in _CONFLICT.finditer(marked)
    ]
    # `sub` meets the conflicts in the same order as `finditer` did.
    replacements = (hunk.text for hunk in resolved)
    text = _CONFLICT.sub(lambda _: next(replacements), marked)
    return Merged(text, clean=all(hunk.clean for hunk in resolved))


def _merge_with_markers(git: Git, versions: Versions) -> str:
    with TemporaryDirectory(dir=git.root / clone.OWN) as folder:
        for name, version in versions._asdict().items():
            Path(folder, name).write_bytes(with_last_newline(version).encode())
        files = (f"{folder}/{name}" for name in ("ours", "base", "theirs"))
        # `--diff3` adds the base's lines to each conflict, which `_resolve_conflict` needs.
        options = ("--stdout", "--diff3", f"--marker-size={_MARKER_WIDTH}")
        return git.raw("merge-file", *options, *files, ok=range(_MOST_CONFLICTS + 1)).decode()


def _resolve_conflict(hunk: Versions, rules: Rules) -> Merged:
    """git takes changes to neighbouring lines for a conflict. Only the same lines are one here."""
    if (agreed := hunk.agreed()) is not None:
        return Merged(agreed, clean=True)
    if rules.log and not hunk.base:
        return Merged(_join_additions(hunk.ours, hunk.theirs), clean=True)
    for appended, edited in ((hunk.ours, hunk.theirs), (hunk.theirs, hunk.ours)):
        # One side only added lines after those that the other side edited.
        if appended.startswith(hunk.base) and not edited.startswith(hunk.base):
            return Merged(edited + appended.removeprefix(hunk.base), clean=True)
    return _merge_line_by_line(hunk)


def _join_additions(ours: str, theirs: str) -> str:
    if ours.startswith(theirs):
        return ours
    if theirs.startswith(ours):
        return theirs
    return theirs + ours


def _merge_line_by_line(hunk: Versions) -> Merged:
    """Lines can be paired only where neither side has added or removed any."""
    base, ours, theirs = map(split_lines, hunk)
    if not len(base) == len(ours) == len(theirs):
        return Merged(hunk.theirs, clean=False)
    lines = [Versions(*row) for row in zip(base, ours, theirs, strict=True)]
    text = "".join(line.agreed() or line.theirs for line in lines)
    return Merged(text, clean=all(line.agreed() is not None for line in lines))


def _common_opening(versions: Versions) -> str:
    """The lines that a log starts with on both sides, such as its title."""
    pairs = zip(split_lines(versions.ours), split_lines(versions.theirs), strict=False)
    return "".join(line for line, _ in takewhile(lambda pair: pair[0] == pair[1], pairs))


def _merge_keys(headers: Versions, rules: Rules) -> Merged:
    base, ours, theirs = map(_lines_by_key, headers)
    lines = []
    clean = True
    # Their keys in their order, and then those that only we have.
    for key in theirs | ours:
        entry = Versions(base=base.get(key, ""), ours=ours.get(key, ""), theirs=theirs.get(key, ""))
        agreed = entry.agreed()
        lines.append(entry.later(rules.later) if agreed is None else agreed)
        if agreed is None and rules.later is None:
            clean = False
    return Merged("".join(lines), clean=clean)


def _lines_by_key(written: str) -> dict[str, str]:
    """A header's keys, each with its line and those that continue it."""
    entries: dict[str, str] = {}
    key = ""
    for line in split_lines(written):
        if match := re.match(r"(\w[\w -]*):", line):
            key = header.key(match[1])
        entries[key] = entries.get(key, "") + line
    return entries


def _merge_blocks(versions: Versions, rules: Rules) -> Versions:
    """Give all three the same content in each block that orgos writes, so that only people's lines can clash."""
    base, ours, theirs = map(_blocks_by_name, versions)
    contents = {}
    for name in ours.keys() & theirs.keys():
        block = Versions(base=base.get(name, ""), ours=ours[name], theirs=theirs[name])
        contents[name] = _merge_block(name, block, rules)
    # A block that both sides have added is theirs alone, or the two would clash at the end of the file.
    versions = versions._replace(ours=_without_blocks(versions.ours, contents.keys() - base.keys()))
    return versions.map(lambda version: _with_block_contents(version, contents))


def _merge_block(name: str, block: Versions, rules: Rules) -> str:
    if (agreed := block.agreed()) is not None:
        return agreed
    # A role's lessons pile up, whereas any other block is replaced whole.
    return merge_as_sets(block) if name == "lessons" else block.later(rules.later)


def _blocks_by_name(version: str) -> dict[str, str]:
    return {block["name"]: block["content"] for block in _BLOCK.finditer(version)}


def _without_blocks(version: str, names: set[str]) -> str:
    # No text that is merged has a NUL, so one can mark each place until the line breaks around it have gone.
    marked = _BLOCK.sub(lambda block: "\0" if block["name"] in names else block[0], version)
    return re.sub(r"(?:\r?\n)?\0(?:\r?\n)?", "", marked)


def _with_block_contents(version: str, contents: dict[str, str]) -> str:
    def refill(block: re.Match[str]) -> str:
        return block["opening"] + contents.get(block["name"], block["content"]) + block["closing"]

    return _BLOCK.sub(refill, version)


def split_lines(version: str) -> list[str]:
    """At newlines alone, as git does. `str.splitlines` also splits at form feeds and Unicode's separators."""
    return re.findall(r"[^\n]*\n|[^\n]+", version)


def with_last_newline(version: str) -> str:
    return f"{version}\n" if version and not version.endswith("\n") else version
