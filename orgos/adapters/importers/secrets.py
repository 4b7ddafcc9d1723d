"""Keeping secrets out of imported text, while leaving the placeholders that manuals are full of."""

import re
from collections.abc import Collection, Iterator
from typing import Any

from orgos.core.runner import logs

REMOVED = "[secret removed]"
_NAME = (
    r"(?:api[ _-]?key|access[ _-]?key|private[ _-]?key|secret(?:[ _-]?key)?|token|passw(?:or)?d|passphrase)"
)
_IS = r"""[*`"']*[ \t]*(?:[:=]|\bis\b)[ \t*`"']*"""
_PLACEHOLDER = (
    r"(?i)your|example|sample|placeholder|changeme|dummy|xxxx|here$"
    r"|\.\.\.|\*\*\*|^[$<{%\[]|^(process|os)\.env"
)
# In each, the last group is the secret.
_SHAPES = (
    r"(-----BEGIN [A-Z ]*PRIVATE KEY-----\s[\w\s+/=:,-]{40,10000}?-----END [A-Z ]*PRIVATE KEY-----)",
    r"(?<![\w-])((?:sk-|[sr]k_live_|gh[pousr]_|github_pat_|glpat-|xox[a-z]-|xapp-|AIza|hf_|npm_)"
    r"(?=[\w-]{0,200}[0-9A-Z])[\w-]{16,})",
    r"\b((?:AKIA|ASIA)[0-9A-Z]{16})\b",
    r"(?<!\d)(\d{8,12}:[\w-]{30,})",
    r"(?<![\w-])(eyJ[\w-]{10,}\.eyJ[\w-]{10,}\.[\w-]{10,})",
    r"(?:hooks\.slack\.com/services|discord(?:app)?\.com/api/webhooks)/([\w/-]{20,})",
    r"://[\w.%-]{0,64}:(?!(?i:pass(?:word)?|secret|pwd|postgres|token|test)@)([^\s/@:]{6,200})@",
    rf"(?i)(?:{_NAME}{_IS}|\bbearer )(?=[\w+/=.-]{{0,200}}\d)([\w+/=.-]{{16,}})(?![\w+/=.(-])",
)
# A password can be short. In a block of code, a short one is nearly always an illustration.
_PASSWORD = rf"(?i)```[\s\S]*?```|passw(?:or)?d{_IS}(?=[^\s`\"']{{0,64}}\d)([^\s`\"'()]{{7,64}})(?![^\s`\"'])"


def scrubbed(content: str, known: Collection[str] = ()) -> str:
    for value in sorted(known, key=len, reverse=True):
        content = content.replace(value, REMOVED)
    for shape in (*_SHAPES, _PASSWORD):
        content = re.sub(shape, _without, content)
    return logs.redacted(content)


def held_in(settings: Any, secret: bool = False) -> Iterator[str]:
    """The values under keys that are named, or marked, as secrets."""
    if isinstance(settings, dict):
        for key, value in settings.items():
            named = re.search(rf"(?i)({_NAME}|_key|webhook_?url|authorization)$", key)
            yield from held_in(value, bool(named) or (key == "default" and settings.get("kind") == "secret"))
    elif isinstance(settings, list):
        yield from (value for item in settings for value in held_in(item, secret))
    elif secret and isinstance(settings, str) and len(settings) >= 8 and not settings.startswith("$"):
        yield settings


def _without(found: re.Match[str]) -> str:
    value = found[1]
    if not value or ("\n" not in value and re.search(_PLACEHOLDER, value)):
        return found[0]
    return found[0].replace(value, REMOVED)
