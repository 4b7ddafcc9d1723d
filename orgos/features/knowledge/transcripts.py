"""Reading the conversations that Claude Code and OpenClaw keep. Their stores are never written to.

Both keep one JSON event a line (OpenClaw, from 2026.8, one a row), with `message.role` and `message.content`.
"""

import json
import os
import re
import sqlite3
import sys
from collections.abc import Iterable, Iterator
from contextlib import closing, suppress
from importlib import import_module
from itertools import groupby
from pathlib import Path
from typing import Any, Literal, NamedTuple

from orgos.files import text, times
from orgos.files.errors import OrgosError

_OPENCLAW = "openclaw-agent.sqlite"
_WAIT_SECONDS = 10  # for OpenClaw, while it writes
# The events are other programs' JSON, of any shape. One that raises any of these is passed over.
_MALFORMED = (ValueError, KeyError, TypeError, AttributeError, RecursionError)


class Turn(NamedTuple):
    speaker: Literal["user", "assistant"]
    text: str


class Conversation(NamedTuple):
    id: str
    started: float | None
    turns: list[Turn]
    damaged: int  # events that could not be read


def stores(folder: Path) -> list[Path]:
    """The transcript files for a folder: those of Claude Code's work in it, else those that it holds."""
    home = Path(os.environ.get("CLAUDE_CONFIG_DIR") or Path.home() / ".claude")
    # Claude Code names a project's folder after its path, with a dash for all but letters and digits.
    project = home / "projects" / re.sub("[^A-Za-z0-9]", "-", str(folder))
    folder = project if project.is_dir() else folder
    return sorted([*folder.rglob("*.jsonl"), *folder.rglob(_OPENCLAW)])


def stamp(store: Path) -> str:
    """Changes when the store does. SQLite puts recent changes in a file beside the database."""
    statuses = (file.stat() for file in (store, Path(f"{store}-wal")) if file.exists())
    return " ".join(f"{status.st_size} {status.st_mtime_ns}" for status in statuses)


def conversations(store: Path) -> Iterator[Conversation]:
    try:
        if store.name == _OPENCLAW:
            yield from _in_database(store)
        else:
            with store.open("rb") as lines:
                yield _read_conversation(store.stem, lines)
    except (OSError, sqlite3.Error) as error:
        raise OrgosError(f"cannot be read: {error}.", str(store)) from None


def messages_in_log(log: bytes) -> str:
    """A run's plain output, and of an agent CLI's JSON events only the messages."""
    messages = []
    for line in text.printable(log.decode(errors="replace")).split("\n"):
        if not line.startswith('{"'):
            messages.append(line)
            continue
        with suppress(*_MALFORMED):
            event = json.loads(line)
            if turn := _read_turn(event):
                messages.append(turn.text)
            elif event["type"] == "item.completed" and event["item"]["type"] == "agent_message":  # Codex
                messages.append(str(event["item"]["text"]))
    return "\n".join(messages).strip()


def _in_database(store: Path) -> Iterator[Conversation]:
    with closing(sqlite3.connect(f"{store.as_uri()}?mode=ro", uri=True, timeout=_WAIT_SECONDS)) as db:
        db.row_factory = sqlite3.Row
        if not db.execute("SELECT 1 FROM sqlite_master WHERE name = 'transcript_events'").fetchone():
            return
        rows = db.execute("SELECT * FROM transcript_events ORDER BY session_id, seq")
        for session, session_rows in groupby(rows, key=lambda row: str(row["session_id"])):
            # OpenClaw keeps an event in one of two columns: plain, or compressed.
            events = (row["event_json"] or _decompress(row["event_zstd"]) for row in session_rows)
            yield _read_conversation(session, events)


def _decompress(frame: bytes) -> bytes:
    try:
        # The standard library has zstd from Python 3.14.
        zstd = import_module("compression.zstd" if sys.version_info >= (3, 14) else "backports.zstd")
    except ImportError:
        raise OrgosError(
            "OpenClaw's compressed events need the `conversations` extra of orgos. Install it."
        ) from None
    try:
        return bytes(zstd.decompress(frame))
    except zstd.ZstdError:
        return b"damaged"  # which is no JSON, and so is counted with the other damaged events


def _read_conversation(name: str, lines: Iterable[bytes | str]) -> Conversation:
    started = None
    turns = []
    damaged = 0
    for line in lines:
        if not line.strip():
            continue
        try:
            event = json.loads(line)
            if turn := _read_turn(event):
                turns.append(turn)
                started = started or times.from_iso(event["timestamp"])
        except _MALFORMED:
            damaged += 1
    return Conversation(id=name, started=started, turns=turns, damaged=damaged)


def _read_turn(event: Any) -> Turn | None:
    """Only what was said. Tool calls and their results are bulky, and are where secrets turn up."""
    message = event.get("message")
    if not isinstance(message, dict) or message.get("role") not in ("user", "assistant"):
        return None
    # Claude Code also keeps copies of its requests, which hold its own instructions to the model.
    if event.get("isMeta") or event.get("type", "message") not in ("user", "assistant", "message"):
        return None
    content = message["content"]
    if not isinstance(content, str):
        content = "\n\n".join(block["text"] for block in content if block.get("type") == "text")
    words = content.strip()
    return Turn(speaker=message["role"], text=words) if words else None
