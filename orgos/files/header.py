"""Finding a Markdown file's header, and writing one. Needs no YAML library."""

import json
import re
from collections.abc import Collection, Mapping
from typing import NamedTuple

from orgos.files.errors import OrgosError, nearest

LIMIT = 64 * 1024
_LEAD = r"\s*+(?P<heading><!--[^\n]*-->\s*+|#{1,6}[^\S\n][^\n]*\n\s*+)?"
_MAIL = r"\s*(?:[-*] +)?(?:\*\*|__)?([A-Za-z][A-Za-z _-]{0,30}?)(?:\*\*|__)? ?[:：](?:\*\*|__)?(.*)"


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
    heading, rest = (lead["heading"] or "").strip(), text[lead.end() :]
    line = text.count("\n", 0, lead.end()) + 1
    if opening := re.match(r"(?:-{3,}|[—–]-?)[^\S\n]*\n", rest):
        found, line = _fenced(rest[opening.end() :], bool(heading), path, line), line + 1
    else:
        found = _mail(rest, mail_keys) if mail_keys else None
    if found is None:
        return Parts("", 1, text.strip())
    if len(found[0].encode(errors="replace")) > LIMIT:
        raise OrgosError("the header is over the limit of 64 KiB. Move the text below it.", path, line)
    return Parts(found[0], line, f"{heading}\n\n{found[1].strip()}".strip())


def _fenced(rest: str, below_heading: bool, path: str, line: int) -> tuple[str, str] | None:
    if below_heading and not re.match(r"(?:#[^\n]*\n|\s)*+[\w-]+[:：]", rest):
        return None  # a rule under a title
    indent = " *" if rest.startswith(" ") else ""
    closing = re.search(rf"(?m)^{indent}(?:-{{3,}}|[—–]-?|\.\.\.)[^\S\n]*$", rest)
    if not closing:
        raise OrgosError("the header opens with --- and never closes. Add a --- line below it.", path, line)
    return rest[: closing.start()], rest[closing.end() :]


def _mail(rest: str, keys: Collection[str]) -> tuple[str, str] | None:
    """The header runs to the last known key; after a blank line only a known key continues it."""
    lines = rest.split("\n")
    header: list[str] = []
    end = 0
    for text in lines[:60]:
        field = re.fullmatch(_MAIL, text)
        if field and (key(field[1]) in keys or nearest(key(field[1]), keys, 0.85)):
            end = len(header) + 1
        elif text.strip() and not (field and (not header or header[-1])):
            break
        header.append(f"{field[1]}: {field[2].strip().removesuffix(chr(92))}" if field else "")
        if end and not field and "**" not in lines[0]:
            break  # plain mail headers end at the first blank line; Markdown needs blanks between bold ones
    body = re.sub(r"\A\s*-{3,}\n", "", "\n".join(lines[end:]))
    return ("\n".join(header[:end]), body) if end else None


def render(fields: Mapping[str, object], body: str) -> str:
    """A file with a header that reads back exactly. Empty values are left out."""
    lines = [
        f"{name}: {scalar(value)}\n" for name, value in fields.items() if value not in (None, "", (), [], 0)
    ]
    return f"---\n{''.join(lines)}---\n{body.strip()}\n"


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
    encoded = json.dumps(text.encode(errors="replace").decode(), ensure_ascii=False)
    return re.sub("[\x7f-\x9f\u2028\u2029\ufeff\ufffe\uffff]", lambda odd: f"\\u{ord(odd[0]):04x}", encoded)
