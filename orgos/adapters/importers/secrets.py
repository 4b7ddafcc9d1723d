"""Keeping secrets out of imported text, while leaving the placeholders that manuals are full of."""

import re
from collections.abc import Collection, Iterator

from orgos.core.runner import logs

REMOVED = "[secret removed]"
SHORTEST = 8  # a shorter value is too common a word to be taken out everywhere
_SECRET_NAME = (
    r"(?:api[ _-]?key|access[ _-]?key|private[ _-]?key|secret(?:[ _-]?key)?|token|passw(?:or)?d|passphrase)"
)
# What joins a name to its value, with any Markdown around it: `: `, ` = `, `** is `.
_ASSIGNED = r"""[*`"']*[ \t]*(?:[:=]|\bis\b)[ \t*`"']*"""
_PLACEHOLDER = (
    r"(?i)your|example|sample|placeholder|changeme|dummy|xxxx|here$"
    r"|\.\.\.|\*\*\*|^[$<{%\[]|^(process|os)\.env"
)
# In each, the one group is the secret.
_SHAPES = (
    r"(-----BEGIN [A-Z ]*PRIVATE KEY-----\s[\w\s+/=:,-]{40,10000}?-----END [A-Z ]*PRIVATE KEY-----)",
    # Keys that start with their issuer's prefix.
    r"(?<![\w-])((?:sk-|[sr]k_live_|gh[pousr]_|github_pat_|glpat-|xox[a-z]-|xapp-|AIza|hf_|npm_)"
    r"(?=[\w-]{0,200}[0-9A-Z])[\w-]{16,})",
    # AWS access keys.
    r"\b((?:AKIA|ASIA)[0-9A-Z]{16})\b",
    # Telegram bot tokens.
    r"(?<!\d)(\d{8,12}:[\w-]{30,})",
    # JSON web tokens.
    r"(?<![\w-])(eyJ[\w-]{10,}\.eyJ[\w-]{10,}\.[\w-]{10,})",
    r"(?:hooks\.slack\.com/services|discord(?:app)?\.com/api/webhooks)/([\w/-]{20,})",
    # A password in a URL.
    r"://[\w.%-]{0,64}:(?!(?i:pass(?:word)?|secret|pwd|postgres|token|test)@)([^\s/@:]{6,200})@",
    # Any long word with a digit, after a secret's name.
    rf"(?i)(?:{_SECRET_NAME}{_ASSIGNED}|\bbearer )(?=[\w+/=.-]{{0,200}}\d)([\w+/=.-]{{16,}})(?![\w+/=.(-])",
)
# A password can be short. In a block of code, a short one is nearly always an illustration.
# So the first choice matches a whole block, with no group, and that is left as it is.
_PASSWORD = (
    rf"(?i)```[\s\S]*?```|passw(?:or)?d{_ASSIGNED}(?=[^\s`\"']{{0,64}}\d)([^\s`\"'()]{{7,64}})(?![^\s`\"'])"
)


def scrubbed(content: str, known: Collection[str] = ()) -> str:
    """The text without the `known` secrets, and without all that has the shape of one."""
    # The longest first, since one may be a part of another.
    for value in sorted(known, key=len, reverse=True):
        content = content.replace(value, REMOVED)
    for shape in (*_SHAPES, _PASSWORD):
        content = re.sub(shape, _remove_unless_placeholder, content)
    return logs.redacted(content)


def held_in(settings: object, *, under_secret_key: bool = False) -> Iterator[str]:
    """The values under keys that are named, or marked, as secrets."""
    if isinstance(settings, dict):
        for key, value in settings.items():
            is_named = bool(re.search(rf"(?i)({_SECRET_NAME}|_key|webhook_?url|authorization)$", key))
            is_marked = key == "default" and settings.get("kind") == "secret"  # as Paperclip's inputs are
            yield from held_in(value, under_secret_key=is_named or is_marked)
    elif isinstance(settings, list):
        for entry in settings:
            yield from held_in(entry, under_secret_key=under_secret_key)
    elif under_secret_key and isinstance(settings, str):
        names_a_variable = settings.startswith("$")
        if len(settings) >= SHORTEST and not names_a_variable:
            yield settings


def _remove_unless_placeholder(match: re.Match[str]) -> str:
    value = match[1]
    # The many lines of a private key may spell a placeholder's word by chance.
    if not value or ("\n" not in value and re.search(_PLACEHOLDER, value)):
        return match[0]
    return match[0].replace(value, REMOVED)
