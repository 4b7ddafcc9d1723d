"""How a sender proves that it has the secret. Every signature here is an HMAC with SHA-256."""

import base64
import binascii
import hmac
from collections.abc import Mapping
from contextlib import suppress
from typing import Literal, NamedTuple

from orgos.files import times

# A bearer token; or a signature of the body alone, in Stripe's form, or in that of Standard Webhooks.
Proof = Literal["bearer", "body", "stripe", "standard"]

TOLERANCE = 5 * times.MINUTE  # between a signed time and the clock, as Stripe's and Svix's libraries allow
_TIMED_SECRET = "whsec_"  # how the secrets of Stripe and of Standard Webhooks begin
# GitHub, Sentry, Shopify, Tally and Typeform sign the body alone, in hex or base64.
_BODY_HEADERS = (
    "x-hub-signature-256",
    "sentry-hook-signature",
    "x-shopify-hmac-sha256",
    "tally-signature",
    "typeform-signature",
    "x-signature",
    "x-signature-256",
)
_STANDARD_PREFIXES = ("webhook", "svix")
_LONGEST_TIMESTAMP = 12  # digits


class Delivery(NamedTuple):
    headers: Mapping[str, str]  # by their names in lower case
    body: bytes


def find_proof(delivery: Delivery, secret: str, *, now: float, own_header: str = "") -> Proof | None:
    """The way in which the delivery shows the secret, or None if it does not."""
    scheme, _, token = delivery.headers.get("authorization", "").partition(" ")
    if scheme.casefold() == "bearer" and _is_same(token.strip(), secret):
        return "bearer"
    if _is_signed_by_stripe(delivery, secret, now):
        return "stripe"
    if any(_is_signed_by_standard(delivery, secret, now, prefix) for prefix in _STANDARD_PREFIXES):
        return "standard"
    # A secret that signs `TIME.BODY` proves no body alone: an old signature could be sent again, as that of
    # a body which begins with the time.
    names = () if secret.startswith(_TIMED_SECRET) else _BODY_HEADERS
    if any(_has_body_signature(delivery, secret, name) for name in (*names, own_header)):
        return "body"
    return None


def _has_body_signature(delivery: Delivery, secret: str, name: str) -> bool:
    offered = delivery.headers.get(name, "").removeprefix("sha256=")
    if not offered:
        return False
    digest = hmac.digest(_as_bytes(secret), delivery.body, "sha256")
    return _is_same(offered.lower(), digest.hex()) or _is_same(offered, base64.b64encode(digest).decode())


def _is_signed_by_stripe(delivery: Delivery, secret: str, now: float) -> bool:
    """`t=TIME,v1=HEX`, over `TIME.BODY`. There are several `v1` while a secret is being changed."""
    pairs = [part.strip().partition("=") for part in delivery.headers.get("stripe-signature", "").split(",")]
    time = next((value for key, _, value in pairs if key == "t"), "")
    if not _is_recent(time, now):
        return False
    expected = hmac.digest(_as_bytes(secret), f"{time}.".encode() + delivery.body, "sha256").hex()
    return any(_is_same(value, expected) for key, _, value in pairs if key == "v1")


def _is_signed_by_standard(delivery: Delivery, secret: str, now: float, prefix: str) -> bool:
    """`v1,BASE64`, perhaps several, over `ID.TIME.BODY`. The key is the secret's base64, decoded."""
    message_id = delivery.headers.get(f"{prefix}-id", "")
    time = delivery.headers.get(f"{prefix}-timestamp", "")
    key = _decoded_key(secret)
    if not (message_id and key and _is_recent(time, now)):
        return False
    digest = hmac.digest(key, _as_bytes(f"{message_id}.{time}.") + delivery.body, "sha256")
    expected = f"v1,{base64.b64encode(digest).decode()}"
    return any(
        _is_same(offered, expected) for offered in delivery.headers.get(f"{prefix}-signature", "").split()
    )


def _decoded_key(secret: str) -> bytes:
    """Empty for a secret that is not base64."""
    encoded = _as_bytes(secret.removeprefix(_TIMED_SECRET))
    padding = b"=" * (-len(encoded) % 4)
    # Strictly, or a secret of other characters would shrink to a key that anyone could guess.
    with suppress(binascii.Error):
        return base64.b64decode(encoded + padding, validate=True)
    return b""


def _is_recent(time: str, now: float) -> bool:
    is_number = time.isascii() and time.isdigit() and len(time) <= _LONGEST_TIMESTAMP
    return is_number and abs(int(time) - now) <= TOLERANCE


def _is_same(offered: str, expected: str) -> bool:
    return hmac.compare_digest(_as_bytes(offered), _as_bytes(expected))


def _as_bytes(words: str) -> bytes:
    return words.encode(errors="surrogateescape")  # as the environment had them
