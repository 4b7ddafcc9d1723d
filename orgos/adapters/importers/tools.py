"""Limits on tools, carried over so that a role may never do more than it could."""

import re
from collections.abc import Iterable
from fnmatch import fnmatchcase
from typing import NamedTuple

from orgos.adapters.agents.options import TOOL_NAMES
from orgos.adapters.importers.bundle import Header
from orgos.adapters.importers.foreign import as_list, as_object, as_objects, as_text
from orgos.adapters.importers.headers import Page

CHANGING_TOOLS = ("Bash", "Write", "Edit", "NotebookEdit")
_RULE = r"[\w*.-]+(?:\([^()]*\))?"  # Read, or Bash(git:*)
_LIST_ENTRY = r"(?:\([^()]*\)|[^,;，、\n])+"  # a comma between brackets does not end it
_QUOTED_LENGTH = 60


class _ParsedList(NamedTuple):
    rules: list[str]
    unreadable: list[str]  # the entries that are no rule


class ToolLimits:
    """A role's limits while its source is read. Each call can only take tools away."""

    def __init__(self) -> None:
        self.allowed: list[str] | None = None  # None while there is no list
        self.denied: list[str] = []
        self.notes: list[str] = []

    def allow_only(self, rules: list[str]) -> None:
        if "*" in rules:
            return
        if self.allowed is None:
            self.allowed = rules
        else:
            # What both lists allow. Either may have a pattern that covers a name of the other's.
            self.allowed = _covered(self.allowed, by=rules) + _covered(rules, by=self.allowed)

    def deny(self, rules: Iterable[str], why: str = "") -> None:
        denied = list(rules)
        self.denied += denied
        if why and denied:
            self.notes.append(f"{why}, so it may not use {', '.join(denied)}")

    def allow_nothing(self, why: str) -> None:
        self.allowed = []
        self.notes.append(f"{why}, so it has no tools until you list some")

    def header(self) -> Header:
        allowed: list[str] | str | None = None
        if self.allowed is not None:
            # An empty list would be left out of the header, which allows everything.
            allowed = list(dict.fromkeys(self.allowed)) or "none"
        return {"tools": allowed, "disallowed_tools": list(dict.fromkeys(self.denied))}


def page_limits(page: Page) -> ToolLimits:
    """From a header in Claude Code's form."""
    limits = ToolLimits()
    for value in page.every("tools", "allowedTools"):
        _allow_listed(limits, value)
    for value in page.every("disallowedTools"):
        parsed = _parse_rules(value)
        limits.deny(parsed.rules)
        if parsed.unreadable:
            limits.allow_nothing("its disallowedTools cannot be read")
    if as_text(page["permissionMode"]).casefold() == "plan":
        limits.deny(CHANGING_TOOLS, why="it was in plan mode")
    limits.deny(_tools_guarded_by(page["hooks"]), why="a hook checked its calls, and hooks are not imported")
    return limits


def _allow_listed(limits: ToolLimits, value: object) -> None:
    if isinstance(value, dict):  # such as {read: true, write: false}
        limits.deny(name for name, switch in value.items() if switch != "true" and re.fullmatch(_RULE, name))
        value = [name for name, switch in value.items() if switch == "true"]
    parsed = _parse_rules(value)
    if not parsed.rules:
        limits.allow_nothing("its list of tools is empty, or cannot be read")
    elif parsed.rules != ["all"]:
        limits.allow_only(parsed.rules)
        for entry in parsed.unreadable:
            limits.notes.append(f"'{entry[:_QUOTED_LENGTH]}' is no tool's name, and is left out")


def _covered(rules: list[str], by: list[str]) -> list[str]:
    return [rule for rule in rules if any(rule == other or fnmatchcase(rule, other) for other in by)]


def _parse_rules(value: object) -> _ParsedList:
    # An entry that is not text becomes a "?", which is then found unreadable.
    written = ",".join(entry if isinstance(entry, str) else "?" for entry in as_list(value))
    rules: list[str] = []
    unreadable: list[str] = []
    for raw_entry in re.findall(_LIST_ENTRY, written):
        entry = re.sub(r"\s+#.*|^- ", "", raw_entry.strip()).strip("[]'\"` ")
        words = re.findall(_RULE, entry)
        # Names may stand between spaces, but "anything except Bash" must not grant Bash.
        if " ".join(words) == entry and (len(words) == 1 or all(map(_names_a_tool, words))):
            rules += words
        elif entry:
            unreadable.append(entry)
    return _ParsedList(rules=rules, unreadable=unreadable)


def _names_a_tool(word: str) -> bool:
    is_mcp_tool = "__" in word
    return is_mcp_tool or word.partition("(")[0].casefold() in TOOL_NAMES


def _tools_guarded_by(hooks: object) -> list[str]:
    """The tools whose calls a hook could refuse. Where that cannot be told, all that change something."""
    if isinstance(hooks, str):
        return list(CHANGING_TOOLS) if "PreToolUse" in hooks else []
    matchers = [as_text(hook.get("matcher")) for hook in as_objects(as_object(hooks).get("PreToolUse"))]
    patterns = [pattern.replace(".*", "*") for matcher in matchers for pattern in matcher.split("|")]
    guarded = [pattern for pattern in patterns if re.fullmatch(r"\w[\w*]*", pattern)]
    if len(guarded) < len(patterns):
        guarded += CHANGING_TOOLS
    return list(dict.fromkeys(guarded))
