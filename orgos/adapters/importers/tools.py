"""Limits on tools, carried over so that a role may never do more than it could."""

import re
from collections.abc import Iterable
from fnmatch import fnmatchcase
from typing import Any

from orgos.adapters.agents.options import TOOL_NAMES
from orgos.adapters.importers.bundle import list_of, map_of, names_of, text_of
from orgos.adapters.importers.headers import Page

_CHANGING = ("Bash", "Write", "Edit", "NotebookEdit")
_RULE = r"[\w*.-]+(?:\([^()]*\))?"
_CLAW_NAMES = {
    "read": ("Read",),
    "write": ("Write",),
    "edit": ("Edit",),
    "exec": ("Bash",),
    "bash": ("Bash",),
    "web_fetch": ("WebFetch",),
    "web_search": ("WebSearch",),
    "sessions_spawn": ("Task",),
}
_CLAW_GROUPS = {
    "group:fs": "read write edit apply_patch",
    "group:runtime": "exec process",
    "group:web": "web_search web_fetch",
    "group:memory": "memory_search memory_get",
    "group:sessions": "sessions_list sessions_history sessions_send sessions_spawn session_status",
    "group:ui": "browser canvas",
    "group:automation": "cron gateway",
    "group:messaging": "message",
    "group:nodes": "nodes",
}
_CLAW_PROFILES = {
    "minimal": "session_status",
    "coding": "group:fs group:runtime group:sessions group:memory image",
    "messaging": "message sessions_list sessions_history sessions_send session_status",
    "full": "*",
}


class Limits:
    """Narrows with each call. `allowed` is None while there is no list."""

    def __init__(self) -> None:
        self.allowed: list[str] | None = None
        self.denied: list[str] = []
        self.notes: list[str] = []

    def allow_only(self, rules: Iterable[str]) -> None:
        old, new = self.allowed, list(rules)
        if "*" not in new:
            self.allowed = new if old is None else [*_covered(old, new), *_covered(new, old)]

    def deny(self, rules: Iterable[str], why: str = "") -> None:
        listed = list(rules)
        self.denied += listed
        if why and listed:
            self.notes.append(f"{why}, so it may not use {', '.join(listed)}")

    def allow_nothing(self, why: str) -> None:
        self.allowed = []
        self.notes.append(f"{why}, so it has no tools until you list some")

    def fields(self) -> dict[str, Any]:
        allowed = None if self.allowed is None else list(dict.fromkeys(self.allowed)) or "none"
        return {"tools": allowed, "disallowed_tools": list(dict.fromkeys(self.denied))}


def of_page(page: Page) -> Limits:
    """From a header in Claude Code's form."""
    limits = Limits()
    for value in page.every("tools", "allowedTools"):
        if isinstance(value, dict):  # {write: false}
            limits.deny(name for name, on in value.items() if on != "true" and re.fullmatch(_RULE, name))
            value = [name for name, on in value.items() if on == "true"]
        rules, unread = _rules(value)
        if not rules:
            limits.allow_nothing("its list of tools is empty, or cannot be read")
        elif rules != ["all"]:
            limits.allow_only(rules)
            limits.notes += [f"'{words[:60]}' is no tool's name, and is left out" for words in unread]
    for value in page.every("disallowedTools"):
        rules, unread = _rules(value)
        limits.deny(rules)
        if unread:
            limits.allow_nothing("its disallowedTools cannot be read")
    if text_of(page["permissionMode"]).casefold() == "plan":
        limits.deny(_CHANGING, "it was in plan mode")
    limits.deny(_guarded(page["hooks"]), "a hook checked its calls, and hooks are not imported")
    return limits


def of_openclaw(policies: Iterable[dict[str, Any]], sandbox: str) -> Limits:
    """Each of OpenClaw's policies can only take away from the one before."""
    limits = Limits()
    for policy in policies:
        extra = names_of(policy.get("alsoAllow"))
        if profile := text_of(policy.get("profile")):
            limits.allow_only(_translated([*_CLAW_PROFILES.get(profile, "").split(), *extra]))
        if allow := names_of(policy.get("allow")):
            limits.allow_only(_translated([*allow, *extra]))
        deny = names_of(policy.get("deny"))
        limits.deny(_translated(deny))
        if odd := [name for name in deny if not _translated([name])]:
            limits.allow_nothing(f"orgos does not know what '{odd[0]}' denies")
        shell = map_of(policy, "exec")
        if {text_of(shell.get(key)) for key in ("security", "mode", "ask")} - {"", "full", "off", "on-miss"}:
            limits.deny(["Bash"], "its commands needed OpenClaw's approval")
    if sandbox not in ("", "off"):
        limits.deny(_CHANGING, "it ran in OpenClaw's sandbox")
    if "Edit" in limits.denied:
        limits.deny(["NotebookEdit"])
    return limits


def _covered(rules: list[str], by: list[str]) -> list[str]:
    return [rule for rule in rules if any(rule == other or fnmatchcase(rule, other) for other in by)]


def _rules(value: Any) -> tuple[list[str], list[str]]:
    """The rules, and the entries that are none."""
    written = ",".join(item if isinstance(item, str) else "?" for item in list_of(value))
    rules: list[str] = []
    unread: list[str] = []
    for entry in re.findall(r"(?:\([^()]*\)|[^,;，、\n])+", written):
        entry = re.sub(r"\s+#.*|^- ", "", entry.strip()).strip("[]'\"` ")
        words = re.findall(_RULE, entry)
        # Names may stand between spaces, but "anything except Bash" must not grant Bash.
        named = all(word.partition("(")[0].casefold() in TOOL_NAMES or "__" in word for word in words)
        if " ".join(words) == entry and (len(words) == 1 or named):
            rules += words
        elif entry:
            unread.append(entry)
    return rules, unread


def _guarded(hooks: Any) -> list[str]:
    """The tools whose calls a hook could refuse."""
    if isinstance(hooks, str):
        return list(_CHANGING) if "PreToolUse" in hooks else []
    matchers = [text_of(map_of(entry).get("matcher")) for entry in list_of(map_of(hooks).get("PreToolUse"))]
    names = [name.replace(".*", "*") for matcher in matchers for name in matcher.split("|")]
    plain = [name for name in names if re.fullmatch(r"\w[\w*]*", name)]
    return list(dict.fromkeys([*plain, *(_CHANGING if len(plain) < len(names) else ())]))


def _translated(names: Iterable[str]) -> list[str]:
    """With Claude Code's names where it has the tool. OpenClaw's others keep their own."""
    found: list[str] = []
    for name in " ".join(_CLAW_GROUPS.get(one, one) for one in map(str.casefold, names)).split():
        found += [ours for theirs, same in _CLAW_NAMES.items() if fnmatchcase(theirs, name) for ours in same]
        found += [name] if name not in _CLAW_NAMES and re.fullmatch(r"[\w*.-]+", name) else []
    return found
