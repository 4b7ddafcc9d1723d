"""Outside conversations as Markdown, for search. They stay searchable after their program has cleared them."""

import json
import os
from collections.abc import Mapping
from contextlib import suppress
from datetime import tzinfo
from pathlib import Path

from orgos.core.runner import logs
from orgos.features.knowledge import notes, transcripts
from orgos.features.knowledge.catalog import EXPORTS, FOLDERS
from orgos.features.knowledge.settings import conversation_folder
from orgos.features.knowledge.transcripts import Conversation, Turn
from orgos.files import header, text, write
from orgos.files.errors import OrgosError, Problem

_STAMPS = f"{EXPORTS}/conversations.json"  # of each store, as it was when it was exported
_ID_LENGTH = 8
_STAMPS_LIMIT = 64 * text.MIB
_FILE_CHARACTERS = 3 * text.MIB  # at four bytes a character, still inside the limit for a note


def export(root: Path, zone: tzinfo, folders: Mapping[str, str]) -> list[Problem]:
    """Export what is new in each agent's folder, and return what could not be."""
    problems = []
    old_stamps = _read_stamps(root)
    stamps = {}
    for agent, folder in folders.items():
        stores = transcripts.stores(Path(os.path.realpath(conversation_folder(root, folder))))
        if not stores:
            problems.append(Problem(folder, None, "warning", "has no Claude Code or OpenClaw conversations."))
        for store in stores:
            key = f"{agent} {store}"
            # Taken before the export, so that what is written meanwhile is exported next time.
            stamp = transcripts.stamp(store)
            faults = [] if old_stamps.get(key) == stamp else _export_store(root, zone, agent, store)
            problems += [Problem(str(store), None, "warning", fault) for fault in faults]
            # A store with faults gets no stamp, so that each search tries it again and names them.
            if not faults:
                stamps[key] = stamp
    if stamps != old_stamps:
        with suppress(OrgosError):  # without it the next search is only slower
            write.replace(root / _STAMPS, json.dumps(stamps))
    return problems


def _read_stamps(root: Path) -> dict[str, str]:
    try:
        return dict(json.loads(text.read(root, _STAMPS, _STAMPS_LIMIT)))
    except (OrgosError, ValueError, TypeError):
        return {}


def _export_store(root: Path, zone: tzinfo, agent: str, store: Path) -> list[str]:
    """Export each of the store's conversations, and return what is wrong with it."""
    faults = []
    try:
        for conversation in transcripts.conversations(store):
            if conversation.damaged:
                faults.append(f"has {text.count(conversation.damaged, 'event')} that cannot be read.")
            if conversation.turns:
                _write(root, zone, agent, store, conversation)
    except OrgosError as error:
        return [error.problem.message]
    return faults


def _write(root: Path, zone: tzinfo, agent: str, store: Path, conversation: Conversation) -> None:
    date = notes.day(conversation.started or store.stat().st_mtime, zone)
    title = text.one_line(conversation.turns[0].text, limit=80)
    fields = {"title": title, "date": date, "author": agent, "source": store}
    body = "\n\n".join(_paragraph(turn, agent) for turn in conversation.turns)
    folder = root / FOLDERS["conversations"] / (text.slug(agent) or "agent")
    short_id = text.digest(conversation.id)[:_ID_LENGTH]
    stem = f"{date}-{short_id}"
    for number, start in enumerate(range(0, len(body), _FILE_CHARACTERS), start=1):
        content = logs.redacted(header.render(fields, body[start : start + _FILE_CHARACTERS]))
        file = folder / (f"{stem}.md" if number == 1 else f"{stem}-{number}.md")
        # One store may hold many conversations. Those that have not changed are not indexed again.
        if not file.exists() or file.read_bytes() != content.encode(errors="replace"):
            write.replace(file, content)


def _paragraph(turn: Turn, agent: str) -> str:
    speaker = agent if turn.speaker == "assistant" else turn.speaker
    return f"**{speaker}:** {turn.text}"
