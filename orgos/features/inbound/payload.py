"""A delivery's body as a signal's text. Nothing in it is read as a key, a recipient or a command."""

import json
from contextlib import suppress
from typing import NamedTuple
from urllib.parse import parse_qsl

from orgos.features.inbound.proofs import Delivery
from orgos.files import text

_LARGEST_KIB = 256
LARGEST = _LARGEST_KIB * 1024  # bytes
LARGEST_IN_WORDS = f"{_LARGEST_KIB} KiB"
_TITLE_KEYS = ("title", "subject", "summary", "message", "type", "event", "event_type", "eventType", "action")
_FORM = "application/x-www-form-urlencoded"


class Payload(NamedTuple):
    text: str
    title: str = ""
    id: str = ""  # the `id` at the top of a JSON body


def read(delivery: Delivery) -> Payload:
    raw = delivery.body.decode("utf-8-sig", errors="replace")
    with suppress(ValueError, RecursionError):  # the second is from deeply nested brackets
        return _from_json(raw, json.loads(raw))
    # curl calls any body a form, so one without a field is plain text.
    is_form = delivery.headers.get("content-type", "").lower().startswith(_FORM) and "=" in raw
    has_spaces = any(map(str.isspace, raw.strip()))  # which a real form would have encoded
    if is_form and not has_spaces:
        fields = parse_qsl(raw.strip(), keep_blank_values=True)
        lines = "\n".join(f"{name}: {value}" for name, value in fields)
        return Payload(text=_laid_out_if_it_fits(lines, raw), title=_title_in(dict(fields)))
    return Payload(text=raw, title=text.one_line(raw))


def _from_json(raw: str, value: object) -> Payload:
    # Piece by piece, since deep nesting would indent a small body into gigabytes.
    pieces = json.JSONEncoder(ensure_ascii=False, indent=2).iterencode(value)
    indented = ""
    for piece in pieces:
        indented += piece
        if len(indented) > LARGEST:
            break
    own_id = value.get("id") if isinstance(value, dict) else None
    return Payload(
        text=_laid_out_if_it_fits(indented, raw),
        title=_title_in(value),
        id=own_id if isinstance(own_id, str) else "",
    )


def _laid_out_if_it_fits(laid_out: str, raw: str) -> str:
    """Laying out can multiply a body's size, and a signal has a limit."""
    return laid_out if len(laid_out.encode(errors="replace")) <= LARGEST else raw


def _title_in(fields: object) -> str:
    if not isinstance(fields, dict):
        return ""
    values = (fields.get(key) for key in _TITLE_KEYS)
    return next((value for value in values if value and isinstance(value, str)), "")
