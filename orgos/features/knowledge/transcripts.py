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
from typing import Any, NamedTuple

from orgos.files import text, times
from orgos.files.errors import OrgosError

_OPENCLAW = "openclaw-agent.sqlite"
_MALFORMED = (ValueError, KeyError, TypeError, AttributeError, RecursionError)


class Conversation(NamedTuple):
    id: str
    started: float | None
    turns: list[tuple[str, str]]  # `user` or `assistant`, and what was said
    damaged: int  # events that could not be read


def stores(folder: Path) -> list[Path]:
    """The transcript files for a folder: those of Claude Code's work in it, else those that it holds."""
    home = Path(os.environ.get("CLAUDE_CONFIG_DIR") or Path.home() / ".claude")
    project = home / "projects" / re.sub("[^A-Za-z0-9]", "-", str(folder))
    folder = project if project.is_dir() else folder
    return sorted([*folder.rglob("*.jsonl"), *folder.rglob(_OPENCLAW)])


def stamp(store: Path) -> str:
    """Changes when the store does. SQLite puts recent changes in a file beside the database."""
    found = (file.stat() for file in (store, Path(f"{store}-wal")) if file.exists())
    return " ".join(f"{status.st_size} {status.st_mtime_ns}" for status in found)


def conversations(store: Path) -> Iterator[Conversation]:
    try:
        if store.name != _OPENCLAW:
            with store.open("rb") as lines:
                yield _conversation(store.stem, lines)
            return
        with closing(sqlite3.connect(f"{store.as_uri()}?mode=ro", uri=True, timeout=10)) as db:
            db.row_factory = sqlite3.Row
            if db.execute("SELECT 1 FROM sqlite_master WHERE name = 'transcript_events'").fetchone():
                rows = db.execute("SELECT * FROM transcript_events ORDER BY session_id, seq")
                for session, events in groupby(rows, lambda row: str(row["session_id"])):
                    yield _conversation(
                        session, (e["event_json"] or _unpack(e["event_zstd"]) for e in events)
                    )
    except (OSError, sqlite3.Error) as error:
        raise OrgosError(f"cannot be read: {error}.", str(store)) from None


def said_in_log(log: bytes) -> str:
    """A run's plain output, and of an agent CLI's JSON events only the messages."""
    said = []
    for line in text.printable(log.decode(errors="replace")).split("\n"):
        if not line.startswith('{"'):
            said.append(line)
            continue
        with suppress(*_MALFORMED):
            event = json.loads(line)
            if turn := _turn(event):
                said.append(turn[1])
            elif event["type"] == "item.completed" and event["item"]["type"] == "agent_message":  # Codex
                said.append(str(event["item"]["text"]))
    return "\n".join(said).strip()


def _unpack(frame: bytes) -> bytes:
    try:
        zstd = import_module("compression.zstd" if sys.version_info >= (3, 14) else "backports.zstd")
    except ImportError:
        raise OrgosError(
            "OpenClaw's compressed events need the `conversations` extra of orgos. Install it."
        ) from None
    try:
        return bytes(zstd.decompress(frame))
    except zstd.ZstdError:
        return b"damaged"


def _conversation(name: str, lines: Iterable[bytes | str]) -> Conversation:
    started, turns, damaged = None, [], 0
    for line in filter(lambda line: line.strip(), lines):
        try:
            event = json.loads(line)
            if turn := _turn(event):
                turns.append(turn)
                started = started or times.from_iso(event["timestamp"])
        except _MALFORMED:
            damaged += 1
    return Conversation(name, started, turns, damaged)


def _turn(event: Any) -> tuple[str, str] | None:
    """Only what was said. Tool calls and their results are bulky, and are where secrets turn up."""
    message = event.get("message")
    if (
        not isinstance(message, dict)
        or message.get("role") not in ("user", "assistant")
        or event.get("isMeta")
        # Claude Code also keeps copies of its requests, which hold its own instructions to the model.
        or event.get("type", "message") not in ("user", "assistant", "message")
    ):
        return None
    content = message["content"]
    blocks = (
        [content] if isinstance(content, str) else [b["text"] for b in content if b.get("type") == "text"]
    )
    said = "\n\n".join(blocks).strip()
    return (message["role"], said) if said else None
