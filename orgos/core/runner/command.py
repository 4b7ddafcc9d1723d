"""The runner of `kind: command`: any program, which gets the boot on standard input.

It reports its usage, if it can, as JSON in the file that ORGOS_USAGE names.
"""

import json
from collections.abc import Mapping
from functools import partial
from pathlib import Path
from typing import NamedTuple

from orgos.core.runner import expects, process
from orgos.core.runner.assignment import Assignment
from orgos.core.schedule.dispatch import Result
from orgos.files import text
from orgos.files.errors import OrgosError, unknown
from orgos.files.stored import JsonObject, Stored

USAGE_FILE = "usage.json"
VARIABLES = ("ORGOS_USAGE", "ORGOS_MODEL")
COST_DIGITS = 6

_ITEMISED_KEYS = ("input_tokens", "cache_read_tokens", "cache_write_tokens", "output_tokens")
_NUMBER_KEYS = (*_ITEMISED_KEYS, "tokens", "cost_usd", "context_fill")
_TEXT_KEYS = ("model", "session", "error")
_TOO_LARGE = 1e15  # the bound also keeps out the Infinity and NaN that Python's JSON accepts


class Usage(Stored):
    """What the program reported. None means that it did not say."""

    input_tokens: float | None = None
    cache_read_tokens: float | None = None
    cache_write_tokens: float | None = None
    output_tokens: float | None = None
    tokens: float | None = None  # the total, from a program that does not itemise
    cost_usd: float | None = None
    context_fill: float | None = None
    model: str | None = None
    session: str | None = None
    error: str | None = None

    @property
    def itemised_tokens(self) -> tuple[int, ...] | None:
        """Input, cache read, cache write and output, if it gave any of them."""
        counts = (self.input_tokens, self.cache_read_tokens, self.cache_write_tokens, self.output_tokens)
        if all(count is None for count in counts):
            return None
        return tuple(int(count or 0) for count in counts)

    @property
    def total_tokens(self) -> int | None:
        if itemised := self.itemised_tokens:
            return sum(itemised)
        return None if self.tokens is None else int(self.tokens)


class Report(NamedTuple):
    usage: Usage  # the values that can be used
    warnings: tuple[str, ...]  # what is wrong with the rest


class _RunData(Stored):
    runner: str
    model: str | None = None
    warnings: tuple[str, ...] | None = None


def run(assignment: Assignment) -> Result:
    work = partial(_run_program, assignment)
    return expects.enforce(assignment.launch, assignment.workdir, assignment.env, work)


def variables(folder: Path, model: str | None) -> dict[str, str]:
    """What the program finds in its environment, besides what every run does. `folder` is the run's."""
    own = {"ORGOS_USAGE": str(folder / USAGE_FILE)}
    if model:
        own["ORGOS_MODEL"] = model
    return own


def read_report(folder: Path) -> Report:
    """What the program wrote to ORGOS_USAGE. A mistake there only warns, since the run's work is done."""
    try:
        reported = _read_object(folder)
    except OrgosError as error:
        return Report(Usage(), warnings=(f"ORGOS_USAGE: {error.problem.message}",))
    mistakes = {key: _find_mistake(key, value) for key, value in reported.items() if value is not None}
    usable = {key: reported[key] for key, mistake in mistakes.items() if not mistake}
    warnings = tuple(f"ORGOS_USAGE: {mistake}" for mistake in mistakes.values() if mistake)
    return Report(Usage.load(usable), warnings)


def _run_program(assignment: Assignment) -> Result:
    launch = assignment.launch
    program = process.Program(
        argv=assignment.runner.command,
        cwd=assignment.workdir,
        env=_environment(assignment),
        timeout=assignment.timeout,
        stdin=assignment.boot,
    )
    ended = launch.spawn(program)
    usage, warnings = read_report(launch.folder)
    model = usage.model or assignment.role.header.model
    data = _RunData(runner=assignment.runner_name, model=model or None, warnings=warnings or None)
    return process.result_of(ended, assignment.timeout, usage.error)._replace(
        tokens=usage.total_tokens,
        cost_usd=None if usage.cost_usd is None else round(usage.cost_usd, COST_DIGITS),
        context_fill=usage.context_fill,
        data=data.dump(),
    )


def _environment(assignment: Assignment) -> Mapping[str, str]:
    # A delegated run inherits its caller's environment, whose model and usage file are not its own.
    inherited = {name: value for name, value in assignment.env.items() if name not in VARIABLES}
    return inherited | variables(assignment.launch.folder, assignment.role.header.model)


def _read_object(folder: Path) -> JsonObject:
    if not (folder / USAGE_FILE).exists():
        return {}
    try:
        reported = json.loads(text.read(folder, USAGE_FILE))
    except (ValueError, RecursionError):  # the second is from deeply nested brackets
        reported = None
    if not isinstance(reported, dict):
        raise OrgosError('is not a JSON object. Write one like {"tokens": 1200, "cost_usd": 0.02}.')
    return reported


def _find_mistake(key: str, value: object) -> str | None:
    if key in _TEXT_KEYS:
        return None if isinstance(value, str) else f"'{key}' must be text."
    if key not in _NUMBER_KEYS:
        return unknown("key", key, (*_NUMBER_KEYS, *_TEXT_KEYS))
    # To Python, true and false are integers.
    if isinstance(value, bool) or not isinstance(value, int | float) or not 0 <= value < _TOO_LARGE:
        return f"'{key}' must be a number, 0 or more."
    if key == "context_fill" and value > 1:
        return "'context_fill' is a share from 0 to 1. Write 0.85 for 85%."
    return None
