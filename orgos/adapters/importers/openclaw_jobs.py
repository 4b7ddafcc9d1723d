"""OpenClaw's cron jobs and heartbeats: from its database, its older jobs.json, or `cron list --all --json`."""

import json
import re
import shlex
import sqlite3
from contextlib import closing, suppress
from pathlib import Path

from orgos.adapters.importers import openclaw_home, timings
from orgos.adapters.importers.bundle import Bundle, Job, identifier, not_carried_over
from orgos.adapters.importers.foreign import Object, as_object, as_objects, as_text
from orgos.adapters.importers.openclaw_home import JOBS_FILE, Agent
from orgos.adapters.importers.timings import Timing
from orgos.files import times
from orgos.files.errors import OrgosError

_DATABASE = "state/openclaw.sqlite"
_LISTING_COMMAND = "openclaw cron list --all --json"
_BUSY_SECONDS = 10  # to wait while OpenClaw writes to its database
_DEFAULT_HEARTBEAT = "30m"
_MILLISECONDS_A_SECOND = 1000


def read_listing(file: Path) -> Bundle:
    """Jobs alone, for a team that was imported before."""
    bundle = Bundle("openclaw", origin="openclaw")
    entries = _jobs_in_file(file)
    if not any("schedule" in entry for entry in entries):
        raise OrgosError(f"holds no OpenClaw jobs. Make it with: {_LISTING_COMMAND}", str(file))
    _add_jobs(bundle, entries, store=file.name, default_agent=openclaw_home.MAIN_AGENT)
    return bundle


def add_stored_jobs(bundle: Bundle, home: Path, default_agent: str) -> None:
    try:
        if entries := _jobs_in_database(home / _DATABASE):
            _add_jobs(bundle, entries, _DATABASE, default_agent)
            if (home / JOBS_FILE).exists():
                bundle.skip("file", JOBS_FILE, f"is stale: OpenClaw now keeps its jobs in {_DATABASE}.")
        elif (home / JOBS_FILE).exists():
            _add_jobs(bundle, _jobs_in_file(home / JOBS_FILE), JOBS_FILE, default_agent)
    except OrgosError as error:
        reason = f"{error.problem.message} Or import the output of: {_LISTING_COMMAND}"
        bundle.skip("job", error.problem.path, reason)


def add_heartbeat(bundle: Bundle, settings: Object, agent: Agent) -> None:
    if not (agent.workspace / "HEARTBEAT.md").is_file():
        return
    source = f"heartbeat of {agent.id}"
    heartbeat = as_object(settings, "agents", "defaults", "heartbeat") | as_object(agent.entry, "heartbeat")
    every = as_text(heartbeat.get("every")) or _DEFAULT_HEARTBEAT
    every = re.sub(r"^(\d+)$", r"\1m", every)  # a bare number is minutes
    # One that is switched off there still needs a timing here, and gets the default.
    is_off = bool(re.fullmatch(r"0+\D*", every))
    try:
        timing = timings.from_interval(times.parse_duration(_DEFAULT_HEARTBEAT if is_off else every))
        timing = timings.within_active_hours(timing, heartbeat.get("activeHours"))
    except ValueError as error:
        bundle.skip("job", source, str(error))
        return
    setting = f"heartbeat.every of the agent {agent.id}"
    job = Job(
        key=bundle.key(f"heartbeat/{agent.id}"),
        source=source,
        id=f"{agent.id}-heartbeat",
        role=agent.id,
        timing=timing,
        do="heartbeat",
        runs_at_source=_gets_heartbeats(settings, agent) and not is_off,
        how_to_stop=f'set {setting} to "0m" in openclaw.json',
        how_to_start=f"set {setting} to its old value in openclaw.json",
    )
    bundle.jobs.append(job)


def _gets_heartbeats(settings: Object, agent: Agent) -> bool:
    """Where any agent has a heartbeat of its own, OpenClaw runs only those; otherwise the default agent's."""
    if any(as_object(entry, "heartbeat") for entry in openclaw_home.listed_agents(settings)):
        return bool(as_object(agent.entry, "heartbeat"))
    return agent.is_default


def _jobs_in_file(file: Path) -> list[Object]:
    stored = openclaw_home.load_json5(file)
    return as_objects(stored if isinstance(stored, list) else as_object(stored).get("jobs"))


def _jobs_in_database(file: Path) -> list[Object]:
    if not file.is_file():
        return []
    # Opened read-only, a database in WAL mode would still get two new files beside it.
    mode = "mode=ro" if Path(f"{file}-wal").exists() else "immutable=1"
    try:
        with closing(sqlite3.connect(f"{file.as_uri()}?{mode}", uri=True, timeout=_BUSY_SECONDS)) as db:
            db.row_factory = sqlite3.Row
            if not db.execute("SELECT 1 FROM sqlite_master WHERE name = 'cron_jobs'").fetchone():
                return []
            return [_job_in_row(row) for row in db.execute("SELECT * FROM cron_jobs ORDER BY rowid")]
    except sqlite3.Error as error:
        raise OrgosError(f"cannot be read: {error}.", _DATABASE) from None


def _job_in_row(row: sqlite3.Row) -> Object:
    columns = dict(row)
    entry: Object = {"id": columns.get("job_id"), "name": columns.get("name")}
    # A job whose JSON is broken has no schedule, and is then skipped by name.
    with suppress(ValueError, TypeError, RecursionError):
        entry |= as_object(json.loads(columns.get("job_json", "")))
    if "enabled" in columns:
        entry["enabled"] = bool(columns["enabled"])
    return entry


def _add_jobs(bundle: Bundle, entries: list[Object], store: str, default_agent: str) -> None:
    for number, entry in enumerate(entries, start=1):
        job_id = as_text(entry.get("id") or entry.get("jobId") or entry.get("name")) or str(number)
        name = as_text(entry.get("name")) or job_id
        payload = as_object(entry, "payload")
        try:
            timing = _timing(entry)
            prompt = _prompt(payload)
        except (ValueError, OverflowError, OSError) as error:  # the last two from a time that is out of range
            bundle.skip("job", f"{store}: {name}", str(error))
            continue
        job = Job(
            key=f"openclaw:cron/{job_id}",
            source=f"{store}: {name}",
            id=identifier(name),
            role=identifier(as_text(entry.get("agentId"))) or default_agent,
            timing=timing,
            prompt=prompt,
            timeout=_timeout(payload),
            runs_at_source=entry.get("enabled") is not False,
            how_to_stop=f"openclaw cron disable {shlex.quote(job_id)}",
            how_to_start=f"openclaw cron enable {shlex.quote(job_id)}",
            notes=tuple(not_carried_over(_unread_keys(entry))),
        )
        bundle.jobs.append(job)


def _timing(entry: Object) -> Timing:
    schedule = as_object(entry, "schedule") or {"expr": entry.get("schedule")}
    if entry.get("trigger") or entry.get("pacing"):
        raise ValueError(
            "a trigger or pacing decides when it runs; without that, every slot would call a model."
        )
    if schedule.get("kind") == "at" or entry.get("deleteAfterRun"):
        raise ValueError("runs only once. Leave it to OpenClaw, or write a signal with not_before.")
    if expression := as_text(schedule.get("expr") or schedule.get("cron")):
        timing = timings.from_cron(expression, as_text(schedule.get("tz")) or times.local_zone_name())
    elif every := as_text(schedule.get("everyMs")):
        anchor = as_text(schedule.get("anchorMs") or entry.get("createdAtMs")) or "0"
        seconds = float(every) / _MILLISECONDS_A_SECOND
        timing = timings.from_interval(seconds, anchor=float(anchor) / _MILLISECONDS_A_SECOND)
    else:
        raise ValueError("has no schedule by the clock.")
    return timings.within_active_hours(timing, entry.get("activeHours"))


def _prompt(payload: Object) -> str:
    """Raises ValueError for a job that would do more here than it could there."""
    if payload.get("kind") in ("command", "script"):
        raise ValueError("runs a command, which an import never switches on. Write the job by hand.")
    if payload.get("toolsAllow") not in (None, ["*"]):
        raise ValueError(
            "has fewer tools than its agent, and a job here has its role's. Give it a role of its own."
        )
    prompt = as_text(payload.get("message") or payload.get("text"))
    if not prompt:
        raise ValueError("has no message for an agent.")
    return prompt


def _timeout(payload: Object) -> str:
    seconds = as_text(payload.get("timeoutSeconds"))
    return f"{seconds}s" if re.fullmatch(r"[1-9][0-9]{0,6}", seconds) else ""


def _unread_keys(entry: Object) -> list[str]:
    keys = [key for key in ("model", "thinking") if as_object(entry, "payload").get(key)]
    if as_object(entry, "delivery").get("mode", "none") != "none":
        keys.append("delivery")
    return keys
