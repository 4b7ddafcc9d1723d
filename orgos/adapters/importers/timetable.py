"""Imported jobs in schedules.yaml: added below what a person wrote, and switched on or off one at a time."""

import re
from collections.abc import Mapping
from typing import Any, NamedTuple

from orgos.core.schedule import jobs
from orgos.core.state.snapshot import Snapshot
from orgos.files import documents, header
from orgos.files.errors import OrgosError


class Job(NamedTuple):
    imported_from: str = ""
    lines: dict[str, int] = {}


class Schedules(NamedTuple):
    jobs: dict[str, Job | None] = {}


def imported(snap: Snapshot) -> dict[str, str]:
    """Each job's name by its key."""
    found = snap.docs.file(jobs.PATH, Schedules).record or Schedules()
    return {job.imported_from: name for name, job in found.jobs.items() if job and job.imported_from}


def usual() -> str:
    """The jobs of a company with no such file, which a new file must not take away."""
    return "jobs:\n" + "".join(
        f'  {n}: {{cron: "{job.cron}", do: {job.do}}}\n' for n, job in jobs.DEFAULTS.items()
    )


def with_jobs(content: str, new: Mapping[str, Mapping[str, Any]]) -> str:
    """Adds lines and changes none. Raises if the file would not then read as its old jobs and the new."""
    before, newline = _read(content), "\r\n" if "\r\n" in content else "\n"
    whole = content if content.endswith("\n") else content + newline
    opening = r"(?im)^\ufeff?jobs ?:[ \t]*(#.*)?\r?\n"
    whole += f"jobs:{newline}" if not before and not re.search(r"(?im)^\ufeff?jobs ?:", whole) else ""
    if found := re.search(rf"{opening}((?:(?:[ \t]*(?:#.*)?\r?\n)*+( +)\S.*\n)*)", whole):
        indent = next(iter(re.findall(r"(?m)^( +)[^\s#]", found[2])), "  ")
        lines = []
        for name, fields in new.items():
            lines.append(f"{header.scalar(name)}:")
            lines += [f"  {key}: {header.scalar(value)}" for key, value in fields.items() if value]
        whole = (
            whole[: found.end()] + "".join(indent + line + newline for line in lines) + whole[found.end() :]
        )
    after = _read(whole)
    if {name: job for name, job in after.items() if name not in new} != before or not all(
        map(after.get, new)
    ):
        raise OrgosError(
            "cannot take more jobs as it is laid out. Put each on a line below 'jobs:'.", jobs.PATH
        )
    return whole


def with_paused(content: str, name: str, paused: bool) -> str:
    """Changes that one key."""
    before, lines = _read(content), content.split("\n")
    job = _parse(content)[name]
    assert job
    word = header.scalar(paused)
    if at := job.lines.get("paused"):
        lines[at - 1] = re.sub(r"(?i)(\bpaused ?: *)[\w\"']+", rf"\g<1>{word}", lines[at - 1])
    else:
        cron = lines[job.lines["cron"] - 1]
        indent = cron[: len(cron) - len(cron.lstrip())]
        ending = "\r" if cron.endswith("\r") else ""
        lines.insert(job.lines["cron"] - 1, f"{indent}paused: {word}{ending}")
    changed = "\n".join(lines)
    if _read(changed) != before | {name: job._replace(paused=paused, lines={})}:
        raise OrgosError(f"write 'paused: {word}' in the job {name} yourself.", jobs.PATH, job.lines["cron"])
    return changed


def _parse(content: str) -> dict[str, jobs.Job | None]:
    plain = content.removeprefix("\ufeff").replace("\r\n", "\n")
    return documents.parse(plain, jobs.PATH, lambda source: source.yaml(jobs.Schedules)).need().jobs


def _read(content: str) -> dict[str, jobs.Job | None]:
    """Without line numbers, so that two versions of the file can be compared."""
    return {name: job and job._replace(lines={}) for name, job in _parse(content).items()}
