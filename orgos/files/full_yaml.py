"""Any YAML as people type it, mended and read into nodes that know their lines. Owns PyYAML."""

import re
import textwrap
from collections.abc import Iterator
from typing import Any

import yaml

from orgos.files import header
from orgos.files.errors import OrgosError
from orgos.files.nodes import FREE_TEXT, NULLS, Node

_MAX_DEPTH = 20  # of nesting
_NODE_LIMIT = 200_000  # with every alias spelled out
_LOADER = getattr(yaml, "CBaseLoader", yaml.BaseLoader)
# `key: value` and `- value`. Both have the same groups, so an item's `key` is empty. `lead` is indent and dashes.
_PAIR = re.compile(
    r"(?P<lead> *(?:- +)*)(?P<key>[^\W_][\w./@ -]{0,80}?) ?(?P<colon>:(?=\s|$)|：|:)\s*(?P<value>.*)"
)
_ITEM = re.compile(r"(?P<lead> *(?:- +)+)(?P<key>)(?P<value>.*)")
_TOO_DEEP = f"is nested more than {_MAX_DEPTH} levels deep. Flatten it."
_REMEDY = "Write one 'key: value' a line, indent alike, and put a value with special characters in quotes."


def parse(text: str, path: str, first_line: int = 1, *, aliases: bool = False) -> Node:
    # Text that was pasted from a web page is indented with no-break spaces.
    text = re.sub(r"(?m)^\xa0[\xa0 ]*", lambda gap: " " * len(gap[0]), text)
    lines = _mend(textwrap.dedent(text).split("\n"))
    try:
        events = yaml.parse("\n".join(lines), _LOADER)
        documents = _Builder(events, path, first_line, aliases=aliases).documents()
    except yaml.MarkedYAMLError as error:
        message, offset = _explain(error, lines)
        raise OrgosError(message, path, first_line + offset) from None
    except yaml.YAMLError:
        message = "has a control character. Save it again as plain UTF-8 text."
        raise OrgosError(message, path, first_line) from None
    if len(documents) > 1:
        raise OrgosError("has a second document. Remove the --- line.", path, documents[1].line - 1)
    return documents[0] if documents else Node(first_line, pairs=[])


def _explain(error: yaml.MarkedYAMLError, lines: list[str]) -> tuple[str, int]:
    """The message for PyYAML's complaint, and the index of the line to blame."""
    if "nesting depth" in str(error.problem):
        return _TOO_DEEP, error.problem_mark.line if error.problem_mark else 0
    # A key without its colon is noticed only on a later line.
    lacks_colon = error.context and "simple key" in error.context
    mark = error.context_mark if lacks_colon else error.problem_mark
    index = min(mark.line if mark else 0, len(lines) - 1)
    remedy = "Indent with spaces, not tabs." if "\t" in lines[index] else _REMEDY
    if lines[index].startswith("```"):
        remedy = "Remove the ``` lines that were pasted with it."
    return f"cannot be read here ({error.problem}). {remedy}", index


def _mend(lines: list[str]) -> list[str]:
    """Quote each value that YAML would reject or cut short. Line numbers do not change."""
    start = 0
    while start < len(lines):
        entry = _match_entry(lines[start])
        end = start + 1  # past the last line of this entry's value
        if entry:
            lead, key = entry.group("lead", "key")
            indent = len(lead) if key else len(lead) - 1
            while end < len(lines) and _continues(lines[end], indent):
                end += 1
            is_prose = header.key(key) in FREE_TEXT
            value = _mend_value(entry["value"], lines[start + 1 : end], is_prose=is_prose)
            mended = f"{lead}{key}: {value}" if key else lead + value
            mended_lines = mended.split("\n")
            lines[start : start + len(mended_lines)] = mended_lines
        start = end
    return lines


def _match_entry(line: str) -> re.Match[str] | None:
    """A `key: value` or `- value` whose value starts on this line."""
    pair = _PAIR.fullmatch(line.rstrip())
    if pair and pair["lead"] and _lacks_space_after_colon(pair):
        pair = None  # an indented `a:b` is a value, such as a URL
    entry = pair or _ITEM.fullmatch(line.rstrip())
    if not entry or not entry["value"]:
        return None
    is_comment_or_anchor = re.match(r"#(\s|$)|&[\w-]+$", entry["value"])
    return None if is_comment_or_anchor else entry


def _lacks_space_after_colon(pair: re.Match[str]) -> bool:
    return pair["colon"] == ":" and bool(pair["value"]) and pair.end("colon") == pair.start("value")


def _continues(line: str, indent: int) -> bool:
    """Whether the line belongs to the value above it, being indented further or closing its bracket."""
    return not line[: indent + 1].strip() or line.lstrip()[:1] in "]}"


def _mend_value(first: str, more: list[str], *, is_prose: bool) -> str:
    """The value as valid YAML, on as many lines as it replaces. `more` are its lines after the first."""
    whole = "\n".join([first, *more])
    is_block_or_null = re.fullmatch(r"[|>][-+\d]*(\s+#.*)?|~|null", first)
    if is_block_or_null or (first[0] in "\"'" and _parses(whole)):
        return first
    if is_prose:
        return _quote_prose(first, more)
    if first[0] in "[{":
        is_wiki_link = re.match(r"\[\[[^\[\],]*\]\]", first)
        candidates = () if is_wiki_link else (whole, _quote_flow(whole))
        for candidate in candidates:
            if _parses(candidate):
                return candidate
    elif _reads_as_meant(first):
        return first
    uncommented = re.sub(r"\s#.*", "", first).rstrip()
    without_curly_quotes = re.sub(r"^[“‘](.*)[”’]$", r"\1", uncommented)
    return header.scalar(without_curly_quotes)


def _quote_prose(first: str, more: list[str]) -> str:
    continuation = [line.strip() for line in more if line.strip() and not line.lstrip().startswith("#")]
    if continuation and re.match(r"[a-z_]+: ", continuation[0]):
        return header.scalar(first)  # a key indented by mistake: YAML will name its line
    return header.scalar(" ".join([first, *continuation])) + "\n" * len(more)


def _reads_as_meant(value: str) -> bool:
    is_anchor_or_alias = re.match(r"&[\w-]+ |\*[\w-]+\s*(#.*)?$", value)
    if is_anchor_or_alias:
        return True
    if value[0] in "!&#“‘":
        return False  # YAML would take it for a tag, an anchor or a comment, or keep the curly quotes
    return bool(re.fullmatch(r"\w[^:]*", value)) or _parses(value)


def _quote_flow(flow: str) -> str:
    """Quote the items of `[@cpo, @cto]` and `{cron: */15 * * * *}`."""
    quoted = r"""(?P<quoted>"(?:[^"\\]|\\.)*"|'[^']*')"""
    bare = r"(?<=[\[{,:])(?P<gap>\s*)(?P<bare>[@`*](?:[^,\]}\n]|,(?=[\d*]))*)"

    def quote(item: re.Match[str]) -> str:
        return item["quoted"] or item["gap"] + header.scalar(item["bare"].strip())

    return re.sub(f"{quoted}|{bare}", quote, flow)


def _parses(value: str) -> bool:
    """Whether PyYAML takes it as a value. One that is nested too deeply passes, for `_Builder` to refuse."""
    opens_too_many_brackets = re.match(rf"(?:[\[{{]\s*){{{_MAX_DEPTH}}}", value)
    if opens_too_many_brackets:
        return True
    depth = 0
    try:
        for event in yaml.parse(f"k: {value}", _LOADER):
            if isinstance(event, yaml.CollectionStartEvent):
                depth += 1
            elif isinstance(event, yaml.CollectionEndEvent):
                depth -= 1
            if depth > _MAX_DEPTH:
                break
    except yaml.YAMLError:
        return False
    return True


class _Builder:
    """Makes nodes of PyYAML's events."""

    def __init__(self, events: Iterator[Any], path: str, first_line: int, *, aliases: bool) -> None:
        self.events = events
        self.path = path
        self.first_line = first_line
        self.aliases = aliases
        self.anchors: dict[str, tuple[Node, int]] = {}  # each with its size
        self.size = 0  # in nodes, so far

    def documents(self) -> list[Node]:
        nodes = [self.node(event, depth=0) for event in self.events if isinstance(event, yaml.NodeEvent)]
        return [node for node in nodes if node.text != ""]

    def node(self, event: Any, depth: int) -> Node:
        line = self.first_line + event.start_mark.line
        size_before = self.size
        self.size += 1
        if depth > _MAX_DEPTH:
            raise OrgosError(_TOO_DEEP, self.path, line)
        if isinstance(event, yaml.AliasEvent):
            return self.alias(str(event.anchor), line)
        if isinstance(event, yaml.ScalarEvent):
            null = not event.style and event.value in NULLS
            node = Node(line, "" if null else event.value)
        elif isinstance(event, yaml.SequenceStartEvent):
            node = Node(line, items=[self.node(item, depth + 1) for item in self.until_end()])
        else:
            node = Node(line, pairs=self.pairs(depth + 1, flow=bool(event.flow_style)))
        if event.anchor:
            self.anchors[event.anchor] = node, self.size - size_before
        return node

    def alias(self, name: str, line: int) -> Node:
        if name not in self.anchors:
            return Node(line, f"*{name}")  # only text that starts with a star
        node, size = self.anchors[name]
        self.size += size
        if not self.aliases or self.size > _NODE_LIMIT:
            raise OrgosError(
                f"the YAML alias *{name} is not allowed here. Write the value out.", self.path, line
            )
        return node

    def pairs(self, depth: int, *, flow: bool) -> list[tuple[str, Node]]:
        pairs = []
        merged = []
        for event in self.until_end():
            name = self.node(event, depth)
            start = next(self.events)
            if name.text is None:
                raise OrgosError(f"has a key that is not plain text. {_REMEDY}", self.path, name.line)
            value = self.node(start, depth)._replace(line=name.line)
            # In `{title: a, b}` the `b` is a key with no colon after it.
            if flow and value.text == "" and start.start_mark.index == event.end_mark.index:
                message = f"inside {{ }} a comma ends a value, which cuts off '{name.text}'. Put the value in quotes."
                raise OrgosError(message, self.path, name.line)
            if name.text == "<<":
                merged += value.pairs or []
            else:
                pairs.append((name.text, value))
        # What `<<: *anchor` brings in gives way to the mapping's own keys.
        own = dict(pairs)
        return pairs + [(key, value) for key, value in merged if key not in own]

    def until_end(self) -> Iterator[Any]:
        while not isinstance(event := next(self.events), yaml.CollectionEndEvent):
            yield event
