"""Finished runs and outside conversations as Markdown, for search.

They go under `.orgos/`, as run logs do: what was said to an agent does not belong in git. An export outlives
its source, so a conversation stays searchable after its program has cleared it away.
"""

import json
import os
from collections.abc import Iterator, Mapping
from contextlib import suppress
from datetime import tzinfo
from pathlib import Path

from orgos.core.state.clone import OWN
from orgos.core.state.snapshot import Snapshot
from orgos.features.knowledge.catalog import EXPORTS, FOLDERS
from orgos.files import header, text, times, write
from orgos.files.errors import OrgosError, Problem
from orgos.files.journal import Line

_DONE = f"{EXPORTS}/conversations.json"  # the stamp of each store as it was exported
_LONGEST = 3 * text.MIB  # characters a file: inside the limit for a note, in any script


def finished_runs(snap: Snapshot) -> list[Line]:
    """The endings of the roles' runs that have no export yet."""
    # A run that was given up for dead may end a second time, so a file is named for its event, not its run.
    done: set[str] = set()
    with suppress(OSError):
        done = {
            name.removesuffix(".md").rpartition("-")[2] for name in os.listdir(snap.root / FOLDERS["runs"])
        }
    where = (
        "event = 'run.ended' AND json_extract(line, '$.role') > ''"
        " AND json_extract(line, '$.outcome') NOT IN ('skipped', 'blocked')"
    )
    ids = snap.cache.attempt(
        lambda: snap.journal.db.execute(f"SELECT id FROM events WHERE {where}").fetchall()
    )
    new = [key for (key,) in ids if text.digest(key) not in done]
    return (
        snap.journal.untyped_select("id IN (SELECT value FROM json_each(?))", json.dumps(new)) if new else []
    )


def runs(root: Path, zone: tzinfo, endings: list[Line]) -> list[Problem]:
    """Export each: all that the role said where this machine has the log, and otherwise its last words."""
    for event in endings:
        from orgos.core.runner import logs
        from orgos.core.schedule.runs import folder
        from orgos.features.knowledge import transcripts

        run, role, job, outcome, reason, output = (
            str(event.data.get(key, "")) for key in ("run", "role", "job", "outcome", "reason", "output")
        )
        said, kept = "", folder(root / OWN, Path(run).name)
        with suppress(OSError, ValueError):
            said = transcripts.said_in_log((kept / "log").read_bytes())
            output = text.printable(logs.read_output(kept) or output).strip()
        date = times.show(event.at, zone, "%Y-%m-%d")
        fields = {
            "title": f"Run of {role}{job and f' for {job}'}: {outcome}",
            "date": date,
            "author": role,
            "run": run,
        }
        body = "\n\n".join(filter(None, (reason, said, "" if output in said else output)))
        try:
            name = f"{date}-{text.slug(role) or 'role'}-{text.digest(event.id)}.md"
            write.replace(root / FOLDERS["runs"] / name, header.render(fields, body))
        except OrgosError as error:
            return [Problem(FOLDERS["runs"], None, "warning", f"new runs are not searched: {error}")]
    return []


def conversations(root: Path, zone: tzinfo, folders: Mapping[str, str]) -> list[Problem]:
    """Export what is new in the named folders, and return what could not be."""
    if not folders:
        return []
    from orgos.features.knowledge import transcripts

    problems, known = [], {}
    done: dict[str, str] = {}
    with suppress(OrgosError, ValueError, TypeError):
        known = dict(json.loads(text.read(root, _DONE, 64 * text.MIB)))
    for name, folder in folders.items():
        stores = transcripts.stores(Path(os.path.realpath(root / os.path.expanduser(folder))))
        if not stores:
            problems.append(Problem(folder, None, "warning", "has no Claude Code or OpenClaw conversations."))
        for store in stores:
            try:
                key, changed = f"{name} {store}", transcripts.stamp(store)
                faults = [] if known.get(key) == changed else list(_export(root, zone, name, store))
                if not faults:
                    done[key] = changed
                problems += faults
            except OrgosError as error:
                problems.append(Problem(str(store), None, "warning", error.problem.message))
    if done != known:
        with suppress(OrgosError):
            write.replace(root / _DONE, json.dumps(done))
    return problems


def _export(root: Path, zone: tzinfo, name: str, store: Path) -> Iterator[Problem]:
    from orgos.core.runner import logs
    from orgos.features.knowledge import transcripts

    for talk in transcripts.conversations(store):
        if talk.damaged:
            yield Problem(
                str(store), None, "warning", f"has {text.count(talk.damaged, 'event')} that cannot be read."
            )
        if not talk.turns:
            continue
        date = times.show(talk.started or store.stat().st_mtime, zone, "%Y-%m-%d")
        fields = {"title": text.one_line(talk.turns[0][1], 80), "date": date, "author": name, "source": store}
        body = "\n\n".join(f"**{name if who == 'assistant' else who}:** {said}" for who, said in talk.turns)
        stem = f"{FOLDERS['conversations']}/{text.slug(name) or 'agent'}/{date}-{text.digest(talk.id)[:8]}"
        for part, start in enumerate(range(0, len(body), _LONGEST), 1):
            content = logs.redacted(header.render(fields, body[start : start + _LONGEST]))
            file = root / f"{stem}{f'-{part}' if part > 1 else ''}.md"
            if not file.exists() or file.read_bytes() != content.encode(errors="replace"):
                write.replace(file, content)
