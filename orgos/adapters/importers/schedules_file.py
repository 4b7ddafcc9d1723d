"""Imported jobs in schedules.yaml: added below what a person wrote, and switched on or off one at a time.

The file is changed as text, so that its comments and layout stay. Each change is then read back, and refused
unless it means just what was intended.
"""

import re
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from orgos.core.schedule import jobs
from orgos.core.state.snapshot import Snapshot
from orgos.files import documents, header, text
from orgos.files.errors import OrgosError

_JOBS_KEY = r"(?im)^\ufeff?jobs ?:"
# The key alone on its line, and all the indented lines below it, with blank lines and comments between them.
_JOBS_BLOCK = rf"{_JOBS_KEY}[ \t]*(?:#.*)?\r?\n(?P<entries>(?:(?:[ \t]*(?:#.*)?\r?\n)*+( +)\S.*\n)*)"
_INDENT = "  "


class JobKeys(NamedTuple):
    imported_from: str = ""
    lines: dict[str, int] = {}


class ScheduleKeys(NamedTuple):
    jobs: dict[str, JobKeys | None] = {}


class NewJob(NamedTuple):
    """An entry of the file, with its keys in the order in which they are written."""

    paused: bool
    role: str
    cron: str
    timezone: str
    do: str
    prompt: str
    timeout: str
    imported_from: str


def imported_jobs(snap: Snapshot) -> dict[str, str]:
    """Each job's name by its key."""
    schedules = snap.docs.file(jobs.PATH, ScheduleKeys).record or ScheduleKeys()
    return {job.imported_from: name for name, job in schedules.jobs.items() if job and job.imported_from}


def default_content() -> str:
    """The jobs of a company with no such file, which a new file must not take away."""
    entries = (f'  {name}: {{cron: "{job.cron}", do: {job.do}}}\n' for name, job in jobs.DEFAULTS.items())
    return "jobs:\n" + "".join(entries)


def with_jobs(content: str, new_jobs: Mapping[str, NewJob]) -> str:
    """Add lines and change none. Raises if the file would not then read as its old jobs and the new."""
    before = _comparable_jobs(content)
    newline = "\r\n" if "\r\n" in content else "\n"
    if not content.endswith("\n"):
        content += newline
    if not before and not re.search(_JOBS_KEY, content):
        content += f"jobs:{newline}"
    if block := re.search(_JOBS_BLOCK, content):
        first_entry = re.search(r"(?m)^( +)[^\s#]", block["entries"])
        indent = first_entry[1] if first_entry else _INDENT
        added = "".join(indent + line + newline for line in _entry_lines(new_jobs))
        content = content[: block.end()] + added + content[block.end() :]
    after = _comparable_jobs(content)
    old_jobs = {name: job for name, job in after.items() if name not in new_jobs}
    if old_jobs != before or not all(after.get(name) for name in new_jobs):
        message = "cannot take more jobs as it is laid out. Put each on a line below 'jobs:'."
        raise OrgosError(message, jobs.PATH)
    return content


def _entry_lines(new_jobs: Mapping[str, NewJob]) -> Iterator[str]:
    for name, job in new_jobs.items():
        yield f"{header.scalar(name)}:"
        yield from (
            f"{_INDENT}{key}: {header.scalar(value)}" for key, value in job._asdict().items() if value
        )


def with_paused(content: str, name: str, *, paused: bool) -> str:
    """Change that one key of that one job."""
    job = _parse_jobs(content)[name]
    assert job
    lines = content.split("\n")
    word = header.scalar(paused)
    if number := job.lines.get("paused"):
        lines[number - 1] = re.sub(r"(?i)(\bpaused ?: *)[\w\"']+", rf"\g<1>{word}", lines[number - 1])
    else:
        # Every job has a `cron`, whose line shows how its keys are indented and ended.
        cron_line = lines[job.lines["cron"] - 1]
        indent = cron_line.removesuffix(cron_line.lstrip())
        ending = "\r" if cron_line.endswith("\r") else ""
        lines.insert(job.lines["cron"] - 1, f"{indent}paused: {word}{ending}")
    changed = "\n".join(lines)
    intended = _comparable_jobs(content) | {name: job._replace(paused=paused, lines={})}
    if _comparable_jobs(changed) != intended:
        raise OrgosError(f"write 'paused: {word}' in the job {name} yourself.", jobs.PATH, job.lines["cron"])
    return changed


def _parse_jobs(content: str) -> dict[str, jobs.Job | None]:
    plain = text.as_read(content)
    return documents.parse(plain, jobs.PATH, lambda source: source.yaml(jobs.Schedules)).need().jobs


def _comparable_jobs(content: str) -> dict[str, jobs.Job | None]:
    """Without line numbers, which differ between two versions of the file."""
    return {name: job._replace(lines={}) if job else None for name, job in _parse_jobs(content).items()}
