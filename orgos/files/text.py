"""Reading text, and keeping someone's text from passing for anything else."""

import os
import re
from collections.abc import Iterable
from pathlib import Path
from stat import S_ISREG

from orgos.files.errors import OrgosError

MIB = 1024 * 1024
MARKDOWN = (".md", ".markdown")
_MISSING = "is missing, or is not a file."
_SLUG_SOURCE = 200  # characters that are looked at
_CHARACTERS_PER_TOKEN = 4
_DIGEST_LENGTH = 16  # hex digits. Digests are journalled, so it never changes.
_LOOK_AHEAD = 8  # times its limit: how much of a text `one_line` looks at, which allows for runs of spaces
# Colour codes, control characters, and the marks that turn text right to left.
_CONTROL = "\x1b\\[[0-9;]*[A-Za-z]|[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]"


def read(root: Path, path: str, limit: int = MIB) -> str:
    """The text of `root/path`, with a byte-order mark removed and every line ending as LF."""
    file = os.path.join(root, path)
    try:
        status = os.stat(file)
        if not S_ISREG(status.st_mode):  # a pipe would never end
            raise OrgosError(_MISSING, path)
        if status.st_size > limit:
            raise OrgosError(
                f"is over the limit of {limit / MIB:g} MiB. Move the bulk to a file of its own.", path
            )
        with open(file, encoding="utf-8-sig") as opened:
            return opened.read()
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise OrgosError("is not UTF-8 text. Save it again as UTF-8.", path, line) from None
    except (FileNotFoundError, NotADirectoryError, ValueError):  # the last is for a NUL in the path
        raise OrgosError(_MISSING, path) from None
    except OSError as error:
        raise OrgosError(f"cannot be read: {error.strerror}.", path) from None


def as_read(stored: str) -> str:
    """A file's exact text as `read` would give it."""
    return re.sub(r"\r\n?", "\n", stored.removeprefix("\ufeff"))


def conflict_line(text: str) -> int | None:
    """Where a conflict that git left begins, outside any code fence."""
    if "<<<<<<< " not in text:
        return None
    unfenced = re.sub(r"(?ms)^```.*?^```", lambda fence: "\n" * fence[0].count("\n"), text)
    opening = re.search(r"(?m)^<{7} ", unfenced)
    if opening and all(mark in unfenced[opening.end() :] for mark in ("\n=======\n", "\n>>>>>>> ")):
        return unfenced.count("\n", 0, opening.start()) + 1
    return None


def escape_conflicts(text: str) -> str:
    """Put a backslash before each marker that opens a conflict, so that a quoted one cannot pass for git's own."""
    return re.sub(r"(?m)^(\\*<{7} )", r"\\\1", text) if "<<<<<<< " in text else text


def unescape_conflicts(text: str) -> str:
    return re.sub(r"(?m)^\\(\\*<{7} )", r"\1", text) if "<<<<<<< " in text else text


def digest(text: str) -> str:
    import hashlib  # here, since it loads OpenSSL, which a command that only reads seldom needs

    return hashlib.sha256(text.encode(errors="replace")).hexdigest()[:_DIGEST_LENGTH]


def slug(text: str, limit: int = 32) -> str:
    """Text as part of a file name that needs no quoting in a shell."""
    return re.sub(r"[^a-z0-9]+", "-", text[:_SLUG_SOURCE].lower()).strip("-")[:limit].rstrip("-")


def printable(text: str) -> str:
    """Without the control characters that would drive a terminal."""
    if text.replace("\n", "").isprintable():
        return text  # as nearly always, which spares compiling the pattern and searching with it
    return re.sub(_CONTROL, "", text)


def one_line(text: str, limit: int = 100) -> str:
    """Printable, with single spaces, and cut to `limit` characters with an ellipsis."""
    # Only so much is looked at as could fill the line, since the text may be megabytes long.
    line = printable(" ".join(text[: limit * _LOOK_AHEAD].split()))
    return line if len(line) <= limit else line[: limit - 1] + "…"


def is_cut(text: str, limit: int) -> bool:
    """Whether it is too long for `one_line` to keep whole."""
    return len(" ".join(text.split())) > limit


def inline(text: str, limit: int = 100) -> str:
    """One line for a Markdown page, in which no HTML, link or image is live."""
    line = one_line(text, limit)
    if "<" not in line and "](" not in line:
        return line
    # Each < and each ( after a ] gets a backslash. Any that stood before it are doubled, so as not to undo that.
    return re.sub(r"(\\*)(<|(?<=\])\()", r"\1\1\\\2", line)


def sentence(text: str) -> str:
    """With a full stop, unless it ends in a mark of its own."""
    return text if text.endswith((".", "?", "!", "…", "。", "？", "！")) else f"{text}."


def quoted(text: str) -> str:
    """Set off as a block quote, so that no line of it can pass for a heading around it."""
    return "\n".join(f"> {printable(line)}".rstrip() for line in text.strip().splitlines())


def between_commas(typed: str | Iterable[str]) -> tuple[str, ...]:
    """The names in a list that was typed with commas, in one piece or several."""
    joined = typed if isinstance(typed, str) else ",".join(typed)
    return tuple(filter(None, map(str.strip, joined.split(","))))


def count(number: int, noun: str) -> str:
    """Such as `1 run` or `3 runs`."""
    return f"{number} {noun}" if number == 1 else f"{number} {noun}s"


def tokens(text: str) -> int:
    """An estimate: four ASCII characters to a token, and one token for each CJK character."""
    # A CJK character takes two bytes more than an ASCII one.
    wide = (len(text.encode(errors="replace")) - len(text)) / 2
    return int((len(text) - wide) / _CHARACTERS_PER_TOKEN + wide) + 1
