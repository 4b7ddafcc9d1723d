"""What a form posts, and the two checks that keep it from doing what the founder did not mean.

A form says what it has `seen` of its subject, and is refused if that has changed. The page's script adds a key, `once`,
and a key that has been used is refused. A post that lacks either field is spared that check.
"""

import hashlib
import threading
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import NamedTuple

from orgos.core.company import Company
from orgos.files import text
from orgos.files.errors import OrgosError

_MAX_DIGITS = 9
_FINGERPRINT_LENGTH = 16
_KEYS_REMEMBERED = 10_000


class OutdatedError(OrgosError):
    """The form was drawn before its subject changed, or has been sent already."""


class Form:
    def __init__(self, fields: Iterable[tuple[str, str]]) -> None:
        self._fields = [(name, value.replace("\r\n", "\n").strip()) for name, value in fields]

    def __getitem__(self, name: str) -> str:
        """The last value of that name, or ""."""
        return dict(self._fields).get(name, "")

    def values(self, name: str) -> list[str]:
        """Each value of a field that repeats, as ticked boxes do."""
        return [value for field, value in self._fields if field == name and value]

    def require(self, name: str) -> str:
        """For a field whose absence would mean something else, as no role means every role."""
        if not self[name]:
            raise OrgosError(f"the form has no '{name}'. Fill it in, or reload the page.")
        return self[name]

    def line(self, name: str, *, limit: int) -> str:
        """For a field that is kept as one line, and would be cut at `limit` characters."""
        if len(self[name]) > limit:
            raise OrgosError(
                f"the {name} has {len(self[name]):,} characters, and the limit is {limit:,}. Shorten it."
            )
        return self[name]

    def number(self, name: str) -> int:
        written = self.require(name)
        if not written.isdecimal() or len(written) > _MAX_DIGITS:
            raise OrgosError(f"'{name}' must be a whole number, not '{text.one_line(written)}'.")
        return int(written)

    def require_unchanged(self, subject: str, state: object) -> None:
        """Refuse unless `state` is what the page gave to `parts.form`. Call it in the transaction that acts."""
        if self["seen"] and self["seen"] != fingerprint(state):
            raise OutdatedError(
                f"{subject} has changed since the page showed it, so nothing was done. Look at it again."
            )


class Done(NamedTuple):
    """What an action did, where the page to look at next is another."""

    message: str
    go_to: str


# It says what it did, or raises an OrgosError.
Action = Callable[[Company, Form], str | Done]


def fingerprint(state: object) -> str:
    """Of strings, numbers and tuples, whose `repr` is the same each time."""
    return hashlib.sha256(repr(state).encode(errors="replace")).hexdigest()[:_FINGERPRINT_LENGTH]


class UsedKeys:
    """The `once` of each form that is being acted on, or has been."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._keys: dict[str, None] = {}  # oldest first

    @contextmanager
    def use(self, form: Form) -> Iterator[None]:
        """A refused form gets its key back, so that it can be mended and sent again."""
        key = form["once"]
        if key:
            self._take(key)
        try:
            yield
        except OrgosError:
            with self._lock:
                self._keys.pop(key, None)
            raise

    def _take(self, key: str) -> None:
        with self._lock:
            if key in self._keys:
                raise OutdatedError("that was sent already, and is not done twice.")
            self._keys[key] = None
            if len(self._keys) > _KEYS_REMEMBERED:
                del self._keys[next(iter(self._keys))]
