"""OpenClaw's cron jobs and heartbeats: from its database, its older jobs.json, or `cron list --all --json`."""

import json
import re
import shlex
import sqlite3
from contextlib import closing, suppress
from pathlib import Path
from typing import Any

import json5

from orgos.adapters.importers import rhythms
from orgos.adapters.importers.bundle import Bundle, Job, identifier, list_of, map_of, text_of
from orgos.files import text, times
from orgos.files.errors import OrgosError

_DATABASE, _FILE = "state/openclaw.sqlite", "cron/jobs.json"


def load(file: Path) -> Any:
    """A JSON5 file."""
    content = text.read(file.parent, str(file), 16 * text.MIB)
    with suppress(ValueError, RecursionError):
        return json.loads(content)  # which most are, and which is a hundred times quicker
    try:
        return json5.loads(content)
    except (ValueError, RecursionError) as error:
        line = re.match(r"<string>:(\d+)", str(error))
        raise OrgosError("is not JSON5. Mend it first.", str(file), int(line[1]) if line else None) from None


def read_listing(file: Path) -> Bundle:
    """Jobs alone, for a team that was imported before."""
    bundle = Bundle("openclaw", "openclaw")
    found = _listed(load(file))
    if not any("schedule" in map_of(job) for job in found):
        raise OrgosError("holds no OpenClaw jobs. Make it with: openclaw cron list --all --json", str(file))
    _add(bundle, found, file.name, "main")
    return bundle


def read_store(bundle: Bundle, home: Path, default: str) -> None:
    try:
        if rows := _rows(home / _DATABASE):
            _add(bundle, rows, _DATABASE, default)
            if (home / _FILE).exists():
                bundle.skip("file", _FILE, f"is stale: OpenClaw now keeps its jobs in {_DATABASE}.")
        elif (home / _FILE).exists():
            _add(bundle, _listed(load(home / _FILE)), _FILE, default)
    except OrgosError as error:
        remedy = "Or import the output of: openclaw cron list --all --json"
        bundle.skip("job", error.problem.path, f"{error.problem.message} {remedy}")


def heartbeat(
    bundle: Bundle, settings: dict[str, Any], agent: dict[str, Any], place: Path, default: bool
) -> None:
    """Where any agent has a heartbeat of its own, OpenClaw runs only those; otherwise the default agent's."""
    name, agents = identifier(text_of(agent.get("id"))), map_of(settings, "agents")
    if not (place / "HEARTBEAT.md").is_file():
        return
    roster = (*list_of(agents.get("list")), *map_of(agents, "entries").values())
    runs = bool(map_of(agent, "heartbeat")) or (default and not any(map_of(a, "heartbeat") for a in roster))
    beat = map_of(agents, "defaults", "heartbeat") | map_of(agent, "heartbeat")
    every, source = re.sub(r"^(\d+)$", r"\1m", text_of(beat.get("every")) or "30m"), f"heartbeat of {name}"
    off = bool(re.fullmatch(r"0+\D*", every))
    try:
        timing = rhythms.interval(times.parse_duration("30m" if off else every))
        fields = rhythms.within(timing, beat.get("activeHours")) | {"do": "heartbeat"}
    except ValueError as error:
        bundle.skip("job", source, str(error))
        return
    change = f"set heartbeat.every of the agent {name} to %s in openclaw.json"
    job = Job(bundle.key(f"heartbeat/{name}"), source, f"{name}-heartbeat", name, fields, runs and not off)
    bundle.jobs.append(job._replace(stop=change % '"0m"', start=change % "its old value"))


def _listed(stored: Any) -> list[Any]:
    return stored if isinstance(stored, list) else list_of(map_of(stored).get("jobs"))


def _rows(file: Path) -> list[Any]:
    if not file.is_file():
        return []
    # Opened read-only, a database in WAL mode would still get two new files beside it.
    mode = "mode=ro" if Path(f"{file}-wal").exists() else "immutable=1"
    try:
        with closing(sqlite3.connect(f"{file.as_uri()}?{mode}", uri=True, timeout=10)) as db:
            db.row_factory = sqlite3.Row
            if not db.execute("SELECT 1 FROM sqlite_master WHERE name = 'cron_jobs'").fetchone():
                return []
            return [_row(dict(row)) for row in db.execute("SELECT * FROM cron_jobs ORDER BY rowid")]
    except sqlite3.Error as error:
        raise OrgosError(f"cannot be read: {error}.", _DATABASE) from None


def _row(row: dict[str, Any]) -> dict[str, Any]:
    job = {"id": row.get("job_id"), "name": row.get("name")}
    with suppress(ValueError, TypeError, RecursionError):
        job |= map_of(json.loads(row.get("job_json", "")))
    return job | ({"enabled": bool(row["enabled"])} if "enabled" in row else {})


def _add(bundle: Bundle, found: list[Any], store: str, default: str) -> None:
    for number, job in enumerate(map(map_of, found), 1):
        key = text_of(job.get("id") or job.get("jobId") or job.get("name")) or str(number)
        name = text_of(job.get("name")) or key
        try:
            fields = _timing(job) | _action(job)
        except (ValueError, OverflowError, OSError) as error:
            bundle.skip("job", f"{store}: {name}", str(error))
            continue
        bundle.jobs.append(
            Job(
                f"openclaw:cron/{key}",
                f"{store}: {name}",
                identifier(name),
                identifier(text_of(job.get("agentId"))) or default,
                fields,
                job.get("enabled") is not False,
                f"openclaw cron disable {shlex.quote(key)}",
                f"openclaw cron enable {shlex.quote(key)}",
                _left_behind(job),
            )
        )


def _timing(job: dict[str, Any]) -> dict[str, str]:
    schedule = map_of(job, "schedule") or {"expr": job.get("schedule")}
    if job.get("trigger") or job.get("pacing"):
        raise ValueError(
            "a trigger or pacing decides when it runs; without that, every slot would call a model."
        )
    if schedule.get("kind") == "at" or job.get("deleteAfterRun"):
        raise ValueError("runs only once. Leave it to OpenClaw, or write a signal with not_before.")
    if written := text_of(schedule.get("expr") or schedule.get("cron")):
        timing = rhythms.expression(written, text_of(schedule.get("tz")) or times.local_zone_name())
    elif every := text_of(schedule.get("everyMs")):
        anchor = text_of(schedule.get("anchorMs") or job.get("createdAtMs")) or "0"
        timing = rhythms.interval(float(every) / 1000, float(anchor) / 1000)
    else:
        raise ValueError("has no schedule by the clock.")
    return rhythms.within(timing, job.get("activeHours"))


def _action(job: dict[str, Any]) -> dict[str, str]:
    payload = map_of(job, "payload")
    if payload.get("kind") in ("command", "script"):
        raise ValueError("runs a command, which an import never switches on. Write the job by hand.")
    if payload.get("toolsAllow") not in (None, ["*"]):
        raise ValueError(
            "has fewer tools than its agent, and a job here has its role's. Give it a role of its own."
        )
    if not (prompt := text_of(payload.get("message") or payload.get("text"))):
        raise ValueError("has no message for an agent.")
    seconds = text_of(payload.get("timeoutSeconds"))
    return {"prompt": prompt, "timeout": f"{seconds}s" if re.fullmatch(r"[1-9][0-9]{0,6}", seconds) else ""}


def _left_behind(job: dict[str, Any]) -> tuple[str, ...]:
    left = [key for key in ("model", "thinking") if map_of(job, "payload").get(key)]
    left += ["delivery"] if map_of(job, "delivery").get("mode", "none") != "none" else []
    return (f"not carried over: {', '.join(left)}",) if left else ()
