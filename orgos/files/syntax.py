"""YAML as people type it, read into text nodes that know their lines. Owns PyYAML.

Every scalar stays text, so `no`, `22:30` and `1.10` are never turned into something else.
"""

import re
import textwrap
from collections.abc import Iterator
from typing import Any, NamedTuple

import yaml

from orgos.files import header
from orgos.files.errors import OrgosError

DEPTH = 20
FREE_TEXT = frozenset({"title", "subject", "description", "prompt"})
_LOADER = getattr(yaml, "CBaseLoader", yaml.BaseLoader)
_PAIR = re.compile(r"( *(?:- +)*)([^\W_][\w./@ -]{0,80}?) ?(:(?=\s|$)|：|:)\s*(.*)")
_ITEM = re.compile(r"( *(?:- +)+)()()(.*)")


class Node(NamedTuple):
    """Text, a list (`items`) or a mapping (`pairs`, in order, repeats kept)."""

    line: int
    text: str | None = None
    items: "list[Node] | None" = None
    pairs: "list[tuple[str, Node]] | None" = None

    def plain(self) -> Any:
        if self.pairs is not None:
            return {name: value.plain() for name, value in self.pairs}
        return self.text if self.items is None else [item.plain() for item in self.items]


def parse(text: str, path: str, first_line: int = 1, *, aliases: bool = False) -> Node:
    lines = _mend(
        textwrap.dedent(re.sub(r"(?m)^\xa0[\xa0 ]*", lambda gap: " " * len(gap[0]), text)).split("\n")
    )
    try:
        events = yaml.parse("\n".join(lines), _LOADER)
        documents = _Builder(events, path, first_line, aliases).documents()
    except yaml.MarkedYAMLError as error:
        if "nesting depth" in str(error.problem):
            line = first_line + (error.problem_mark.line if error.problem_mark else 0)
            raise OrgosError(_TOO_DEEP, path, line) from None
        simple_key = error.context and "simple key" in error.context
        mark = error.context_mark if simple_key else error.problem_mark
        number = min(mark.line if mark else 0, len(lines) - 1)
        remedy = "Indent with spaces, not tabs." if "\t" in lines[number] else _REMEDY
        raise OrgosError(
            f"cannot be read here ({error.problem}). {remedy}", path, first_line + number
        ) from None
    except yaml.YAMLError:
        raise OrgosError(
            "has a control character. Save it again as plain UTF-8 text.", path, first_line
        ) from None
    if len(documents) > 1:
        raise OrgosError("has a second document. Remove the --- line.", path, documents[1].line - 1)
    return documents[0] if documents else Node(first_line, pairs=[])


_TOO_DEEP = f"is nested more than {DEPTH} levels deep. Flatten it."
_REMEDY = "Write one 'key: value' a line, indent alike, and put a value with special characters in quotes."


def _mend(lines: list[str]) -> list[str]:
    """Quote each value that YAML would reject or cut short. Line numbers do not change."""
    at = 0
    while at < len(lines):
        pair = _PAIR.fullmatch(lines[at].rstrip())
        if pair and pair[3] == ":" and pair[1] and not lines[at][pair.end(3) :][:1].isspace() and pair[4]:
            pair = None  # an indented `a:b` is a value, such as a URL
        found = pair or _ITEM.fullmatch(lines[at].rstrip())
        end = at + 1
        if found and found[4] and not re.match(r"#(\s|$)|&[\w-]+$", found[4]):
            indent = len(found[1]) - (0 if pair else 1)
            while end < len(lines) and _continues(lines[end], indent):
                end += 1
            value = _value(found[4], lines[at + 1 : end], header.key(found[2]) in FREE_TEXT)
            mended = (f"{found[1]}{found[2]}: {value}" if pair else found[1] + value).split("\n")
            lines[at : at + len(mended)] = mended
        at = end
    return lines


def _continues(line: str, indent: int) -> bool:
    return not line[: indent + 1].strip() or line.lstrip()[:1] in "]}"


def _value(first: str, more: list[str], free: bool) -> str:
    """The value as valid YAML, on as many lines as it replaces."""
    whole = "\n".join([first, *more])
    if re.fullmatch(r"[|>][-+\d]*(\s+#.*)?|~|null", first) or (first[0] in "\"'" and _parses(whole)):
        return first
    if free:
        kept = [line.strip() for line in more if line.strip() and not line.lstrip().startswith("#")]
        if kept and re.match(r"[a-z_]+: ", kept[0]):
            return header.scalar(first)  # a key indented by mistake: YAML will name its line
        return header.scalar(" ".join([first, *kept])) + "\n" * len(more)
    if re.match(r"\[\[[^\[\],]*\]\]", first):
        pass  # a wiki link
    elif first[0] in "[{":
        if valid := next(filter(_parses, (whole, _quote_flow(whole))), None):
            return valid
    elif re.match(r"&[\w-]+ |\*[\w-]+\s*(#.*)?$", first) or (
        first[0] not in "!&#“‘" and (re.fullmatch(r"\w[^:]*", first) or _parses(first))
    ):
        return first
    text = re.sub(r"\s#.*", "", first).rstrip()
    return header.scalar(re.sub(r"^[“‘](.*)[”’]$", r"\1", text))


def _quote_flow(flow: str) -> str:
    """Quote the items of `[@cpo, @cto]` and `{cron: */15 * * * *}`."""
    item = r"""("(?:[^"\\]|\\.)*"|'[^']*')|(?<=[\[{,:])(\s*)([@`*](?:[^,\]}\n]|,(?=[\d*]))*)"""
    return re.sub(item, lambda found: found[1] or found[2] + header.scalar(found[3].strip()), flow)


def _parses(value: str) -> bool:
    if re.match(rf"(?:[\[{{]\s*){{{DEPTH}}}", value):
        return True  # the builder refuses it by name
    depth = 0
    try:
        for event in yaml.parse(f"k: {value}", _LOADER):
            depth += isinstance(event, yaml.CollectionStartEvent) - isinstance(event, yaml.CollectionEndEvent)
            if depth > DEPTH:
                break
    except yaml.YAMLError:
        return False
    return True


class _Builder:
    def __init__(self, events: Iterator[Any], path: str, first_line: int, aliases: bool) -> None:
        self.events, self.path, self.first_line, self.aliases = events, path, first_line, aliases
        self.anchors: dict[str, tuple[Node, int]] = {}
        self.size = 0

    def documents(self) -> list[Node]:
        nodes = [self.node(event, 0) for event in self.events if isinstance(event, yaml.NodeEvent)]
        return [node for node in nodes if node.text != ""]

    def node(self, event: Any, depth: int) -> Node:
        line, before = self.first_line + event.start_mark.line, self.size
        self.size += 1
        if depth > DEPTH:
            raise OrgosError(_TOO_DEEP, self.path, line)
        if isinstance(event, yaml.AliasEvent):
            return self.alias(str(event.anchor), line)
        if isinstance(event, yaml.ScalarEvent):
            null = not event.style and event.value in ("~", "null", "Null", "NULL")
            node = Node(line, "" if null else event.value)
        elif isinstance(event, yaml.SequenceStartEvent):
            node = Node(line, items=[self.node(item, depth + 1) for item in self.until_end()])
        else:
            node = Node(line, pairs=self.pairs(depth + 1, bool(event.flow_style)))
        if event.anchor:
            self.anchors[event.anchor] = node, self.size - before
        return node

    def alias(self, name: str, line: int) -> Node:
        if name not in self.anchors:
            return Node(line, f"*{name}")
        node, size = self.anchors[name]
        self.size += size
        if not self.aliases or self.size > 200_000:
            raise OrgosError(
                f"the YAML alias *{name} is not allowed here. Write the value out.", self.path, line
            )
        return node

    def pairs(self, depth: int, flow: bool) -> list[tuple[str, Node]]:
        pairs, merged = [], []
        for event in self.until_end():
            name, start = self.node(event, depth), next(self.events)
            if name.text is None:
                raise OrgosError(f"has a key that is not plain text. {_REMEDY}", self.path, name.line)
            value = self.node(start, depth)._replace(line=name.line)
            if flow and value.text == "" and start.start_mark.index == event.end_mark.index:
                message = f"inside {{ }} a comma ends a value, which cuts off '{name.text}'. Put the value in quotes."
                raise OrgosError(message, self.path, name.line)
            if name.text == "<<":
                merged += value.pairs or []
            else:
                pairs.append((name.text, value))
        return pairs + [pair for pair in merged if pair[0] not in dict(pairs)]

    def until_end(self) -> Iterator[Any]:
        while not isinstance(event := next(self.events), yaml.CollectionEndEvent):
            yield event
