"""Finding a Markdown file's header, and writing one. Needs no YAML library."""

import json
import re
from collections.abc import Collection, Mapping
from typing import NamedTuple

from orgos.files.errors import OrgosError, nearest
from orgos.files.text import escape_conflicts, unescape_conflicts

LIMIT = 64 * 1024  # bytes
_MAIL_LINES = 60  # of a file that are looked at for unfenced keys
_OPENING_LINES = 10  # of a body, in which a line may have been meant as a key
# Blank lines, and one comment or heading, may stand above a header.
_LEAD = r"\s*+(?P<heading><!--[^\n]*-->\s*+|#{1,6}[^\S\n][^\n]*\n\s*+)?"
# `To: cmo`, also as `- **To:** cmo` or with a full-width colon.
_MAIL_FIELD = r"\s*(?:[-*] +)?(?:\*\*|__)?([A-Za-z][A-Za-z _-]{0,30}?)(?:\*\*|__)? ?[:：](?:\*\*|__)?(.*)"
_FENCE = r"-{3,}|[—–]-?"  # editors turn --- into a dash


class Parts(NamedTuple):
    """A Markdown file, split. A heading that stood above the header opens the body."""

    header: str
    line: int  # of the header's first line in the file
    body: str


class Field(NamedTuple):
    """A line that looks like `Name: value`."""

    line: int
    name: str
    value: str


def key(written: str) -> str:
    """One spelling for `not_before`, `not-before`, `Not before` and `notBefore`."""
    return written.casefold().replace("_", "").replace("-", "").replace(" ", "")


def split(text: str, path: str, mail_keys: Collection[str] = (), *, keys: Collection[str] = ()) -> Parts:
    """Header and body. With `mail_keys`, unfenced lines such as `To: cmo` count as a header too.

    Below a heading, `---` may be only a horizontal rule. There it opens a header if a `key:` follows, and if the
    block has one of `mail_keys` or `keys`, where any are given. Both are spelled as `key` gives them.
    """
    lead = re.match(_LEAD, text)
    assert lead
    heading = (lead["heading"] or "").strip()
    rest = text[lead.end() :]
    line = text.count("\n", 0, lead.end()) + 1
    parts = None
    if opening := re.match(rf"(?:{_FENCE})[^\S\n]*\n", rest):
        below = rest[opening.end() :]
        if not heading or _is_header(below, mail_keys or keys):
            parts = _split_fenced(below, path, line)
    elif mail_keys:
        parts = _split_mail(rest, mail_keys, line)
    if parts is None:
        return Parts(header="", line=1, body=text.strip())
    if len(parts.header.encode(errors="replace")) > LIMIT:
        raise OrgosError("the header is over the limit of 64 KiB. Move the text below it.", path, parts.line)
    body = f"{heading}\n\n{parts.body.strip()}".strip()
    return parts._replace(body=unescape_conflicts(body))


def fields_in(parts: Parts) -> list[Field]:
    """The header's lines that set a key at its top level."""
    lines = enumerate(parts.header.split("\n"), parts.line)
    return [field for number, line in lines if line[:1].isalpha() and (field := _as_field(number, line))]


def fields_below(text: str, body: str) -> list[Field]:
    """The lines at the top of a file's body that look like keys, outside any quotation of code."""
    fields = []
    for line in body.split("\n", _OPENING_LINES)[:_OPENING_LINES]:
        if line.startswith("```"):
            break
        if (field := _as_field(number=0, line=line)) and field.value:
            # Sought from the end, since the header may have the same line.
            number = text.count("\n", 0, text.rfind(line)) + 1
            fields.append(field._replace(line=number))
    return fields


def _as_field(number: int, line: str) -> Field | None:
    match = re.fullmatch(_MAIL_FIELD, line)
    return Field(line=number, name=match[1], value=match[2].strip()) if match else None


def _is_header(below_rule: str, keys: Collection[str]) -> bool:
    if not re.match(r"(?:#[^\n]*\n|\s)*+[\w-]+[:：]", below_rule):
        return False
    if not keys:
        return True
    block = re.split(rf"(?m)^(?:{_FENCE})[^\S\n]*$", below_rule[:LIMIT], maxsplit=1)[0]
    return any(_is_known(name, keys) for name in re.findall(r"(?m)^ *(\w[\w -]{0,30})[:：]", block))


def _is_known(name: str, keys: Collection[str]) -> bool:
    """A slip such as `prioirty` counts, so that it gets its warning."""
    return key(name) in keys or nearest(key(name), keys, cutoff=0.85) is not None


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
    end = 0  # how many of those lines lead up to the last known key
    for line in lines[:_MAIL_LINES]:
        field = re.fullmatch(_MAIL_FIELD, line)
        if field:
            if _is_known(field[1], keys):
                end = len(header) + 1
            elif header and not header[-1]:
                break  # an unknown key after a blank line is the body's
            value = field[2].strip().removesuffix("\\")  # Markdown's line break
            header.append(f"{field[1]}: {value}")
        elif line.strip() or (end and not is_bold):
            break  # plain mail headers end at the first blank line; Markdown needs blanks between bold ones
        else:
            header.append("")
    if not end:
        return None
    below = "\n".join(lines[end:])
    body = re.sub(r"\A\s*-{3,}\n", "", below)  # without a rule that only closes the header
    return Parts(header="\n".join(header[:end]), line=first_line, body=body)


def render(fields: Mapping[str, object], body: str) -> str:
    """A file with a header that reads back exactly. Empty values are left out."""
    written = {name: value for name, value in fields.items() if value not in (None, "", (), [], 0)}
    lines = "".join(f"{name}: {scalar(value)}\n" for name, value in written.items())
    as_read = re.sub(r"\r\n?", "\n", body.strip())
    return f"---\n{lines}---\n{escape_conflicts(as_read)}\n"


def scalar(value: object, *, listed: bool = False) -> str:
    """A value as YAML on one line, quoted only where it must be. `listed` is for an item between [ ]."""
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
