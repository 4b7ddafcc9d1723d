"""Finding a Markdown file's header, and writing one. Needs no YAML library."""

import json
import re
from collections.abc import Collection, Mapping
from typing import NamedTuple

from orgos.files.errors import OrgosError, nearest

LIMIT = 64 * 1024  # bytes
_MAIL_LINES = 60  # of a file that are looked at for unfenced keys
# Blank lines, and one comment or heading, may stand above a header.
_LEAD = r"\s*+(?P<heading><!--[^\n]*-->\s*+|#{1,6}[^\S\n][^\n]*\n\s*+)?"
# `To: cmo`, also as `- **To:** cmo` or with a full-width colon.
_MAIL_FIELD = r"\s*(?:[-*] +)?(?:\*\*|__)?([A-Za-z][A-Za-z _-]{0,30}?)(?:\*\*|__)? ?[:：](?:\*\*|__)?(.*)"
_FENCE = r"-{3,}|[—–]-?"  # editors turn --- into a dash


class Parts(NamedTuple):
    header: str
    line: int  # of the header's first line in the file
    body: str


def key(written: str) -> str:
    """One spelling for `not_before`, `not-before`, `Not before` and `notBefore`."""
    return written.casefold().replace("_", "").replace("-", "").replace(" ", "")


def split(text: str, path: str, mail_keys: Collection[str] = ()) -> Parts:
    """Header and body. With `mail_keys`, unfenced lines such as `To: cmo` count as a header too."""
    lead = re.match(_LEAD, text)
    assert lead
    heading = (lead["heading"] or "").strip()
    rest = text[lead.end() :]
    line = text.count("\n", 0, lead.end()) + 1
    parts = None
    if opening := re.match(rf"(?:{_FENCE})[^\S\n]*\n", rest):
        below = rest[opening.end() :]
        is_rule_under_title = heading and not re.match(r"(?:#[^\n]*\n|\s)*+[\w-]+[:：]", below)
        if not is_rule_under_title:
            parts = _split_fenced(below, path, line)
    elif mail_keys:
        parts = _split_mail(rest, mail_keys, line)
    if parts is None:
        return Parts(header="", line=1, body=text.strip())
    if len(parts.header.encode(errors="replace")) > LIMIT:
        raise OrgosError("the header is over the limit of 64 KiB. Move the text below it.", path, parts.line)
    return parts._replace(body=f"{heading}\n\n{parts.body.strip()}".strip())


def _split_fenced(below: str, path: str, fence_line: int) -> Parts:
    # An indented fence closes only a header that is indented as a whole. Elsewhere it is part of a value.
    indent = " *" if below.startswith(" ") else ""
    closing = re.search(rf"(?m)^{indent}(?:{_FENCE}|\.\.\.)[^\S\n]*$", below)
    if not closing:
        message = "the header opens with --- and never closes. Add a --- line below it."
        raise OrgosError(message, path, fence_line)
    return Parts(header=below[: closing.start()], line=fence_line + 1, body=below[closing.end() :])


def _split_mail(text: str, keys: Collection[str], first_line: int) -> Parts | None:
    """The header runs to the last known key; after a blank line only a known key continues it."""
    lines = text.split("\n")
    is_bold = "**" in lines[0]
    header: list[str] = []  # as YAML, line for line
    end = 0
    for line in lines[:_MAIL_LINES]:
        field = re.fullmatch(_MAIL_FIELD, line)
        if field:
            if key(field[1]) in keys or nearest(key(field[1]), keys, cutoff=0.85):
                end = len(header) + 1
            elif header and not header[-1]:
                break
            value = field[2].strip().removesuffix("\\")  # Markdown's line break
            header.append(f"{field[1]}: {value}")
        elif line.strip() or (end and not is_bold):
            break  # plain mail headers end at the first blank line; Markdown needs blanks between bold ones
        else:
            header.append("")
    if not end:
        return None
    body = re.sub(r"\A\s*-{3,}\n", "", "\n".join(lines[end:]))
    return Parts(header="\n".join(header[:end]), line=first_line, body=body)


def render(fields: Mapping[str, object], body: str) -> str:
    """A file with a header that reads back exactly. Empty values are left out."""
    written = {name: value for name, value in fields.items() if value not in (None, "", (), [], 0)}
    lines = "".join(f"{name}: {scalar(value)}\n" for name, value in written.items())
    return f"---\n{lines}---\n{body.strip()}\n"


def scalar(value: object, *, listed: bool = False) -> str:
    """A value as YAML on one line, quoted only where it must be."""
    if isinstance(value, list | tuple):
        return "[" + ", ".join(scalar(item, listed=True) for item in value) + "]"
    if isinstance(value, bool):
        return "yes" if value else "no"
    text = str(value)
    plain = r"\w[\w .@/+-]*" if listed else r"\w(?:[\w .,;@/+()?!'’$%&=-]|:(?=\S))*"
    if re.fullmatch(plain, text) and text == text.strip() and text.lower() != "null":
        return text
    # A JSON string is valid YAML, but for a few characters that YAML forbids or takes for line breaks.
    encoded = json.dumps(text.encode(errors="replace").decode(), ensure_ascii=False)
    return re.sub("[\x7f-\x9f\u2028\u2029\ufeff\ufffe\uffff]", lambda odd: f"\\u{ord(odd[0]):04x}", encoded)
