"""Budgets as people write them, and their defaults."""

import math
import re
from collections.abc import Iterator
from functools import partial
from typing import Annotated, Literal, NamedTuple

from orgos.core.state.snapshot import Snapshot
from orgos.files import times
from orgos.files.errors import Problem
from orgos.files.records import Also, Spelled

Scope = Literal["run", "role", "company"]
Period = Literal["day", "month", ""]  # a single run has none
Measure = Literal["runs", "minutes", "tokens", "usd"]
Limits = dict[tuple[Scope, Period, Measure], float]

MEASURES: tuple[Measure, ...] = ("runs", "minutes", "tokens", "usd")
DEFAULTS: Limits = {
    ("run", "", "tokens"): 10e6,
    ("run", "", "usd"): 10,
    ("role", "day", "runs"): 50,
    ("role", "day", "minutes"): 480,
    ("role", "day", "tokens"): 50e6,
    ("role", "day", "usd"): 25,
    ("role", "month", "runs"): 1000,
    ("role", "month", "minutes"): 7200,
    ("role", "month", "tokens"): 750e6,
    ("role", "month", "usd"): 300,
    ("company", "day", "runs"): 300,
    ("company", "day", "minutes"): 2400,
    ("company", "day", "tokens"): 300e6,
    ("company", "day", "usd"): 100,
    ("company", "month", "runs"): 6000,
    ("company", "month", "minutes"): 48000,
    ("company", "month", "tokens"): 5e9,
    ("company", "month", "usd"): 1500,
}

# The words that a budget's keys may be made of.
_SCOPE_WORDS: dict[str, Scope] = {
    "run": "run",
    "role": "role",
    "roles": "role",
    "company": "company",
    "total": "company",
}
_PERIOD_WORDS: dict[str, Period] = {"day": "day", "daily": "day", "month": "month", "monthly": "month"}
_MEASURE_WORDS: dict[str, Measure] = {
    "runs": "runs",
    "minutes": "minutes",
    "mins": "minutes",
    "tokens": "tokens",
    "usd": "usd",
    "dollars": "usd",
    "cost": "usd",
}
_KNOWN_WORDS = {*_SCOPE_WORDS, *_PERIOD_WORDS, *_MEASURE_WORDS, "per", "max"}
_WORD = r"[A-Z]?[a-z]+|[^\W_a-z]+"  # in snake_case, camelCase or capitals
_CURRENCY_OR_SEPARATOR = r"^\$ ?| ?(\$|usd)$|[,_](?=\d{3}(\D|$))"
_NUMBER_AND_SUFFIX = r"(\d{1,15}(?:\.\d+)?|\.\d+) ?([a-z]?)"
_EXAMPLE = "{day: {runs: 20, minutes: 120, tokens: 5M, usd: 10}, month: {usd: 100}}"


def _parse_budget(value: object, *, of_role: bool) -> Limits:
    """The words of the keys above a number say what it limits, so `day: {usd: 5}` is `usd_per_day: 5`."""
    limits: Limits = {}
    for keys, written in _leaves(value, ()):
        key_path = ".".join(keys)
        scope, period, measure = _parse_keys(key_path, written, of_role=of_role)
        amount = _parse_amount(written, measure, key_path)
        if limits.setdefault((scope, period, measure), amount) != amount:
            raise ValueError(f"'{key_path}' is given twice with different values. Keep one.")
    return limits


def _leaves(value: object, keys: tuple[str, ...]) -> Iterator[tuple[tuple[str, ...], str]]:
    """Each value in nested mappings, with the keys that lead to it."""
    if isinstance(value, dict):
        for key, inner in value.items():
            if key.isdigit():  # between braces, YAML splits 1,000 at its comma
                raise ValueError("a number between { } cannot hold a comma. Write it like 50000 or 50k.")
            yield from _leaves(inner, (*keys, key))
    elif value:
        yield keys, str(value).strip()


def _parse_keys(key_path: str, written: str, *, of_role: bool) -> tuple[Scope, Period, Measure]:
    """What keys such as `role.day.usd` limit. `of_role` is for a role's own file, where `role` goes unsaid."""
    remedy = f"Write 'role:' or 'company:' under it, like {_EXAMPLE}."
    scope: Scope | None = None
    if of_role:
        remedy = f"Write it like {_EXAMPLE}."
        scope = "role"
    period: Period = ""
    measure: Measure | None = None
    for spelling in re.findall(_WORD, key_path):
        word = spelling.casefold()
        if word not in _KNOWN_WORDS:
            raise ValueError(f"'{spelling[:40]}' is no part of a budget. {remedy}")
        scope = _SCOPE_WORDS.get(word, scope)
        period = _PERIOD_WORDS.get(word, period)
        measure = _MEASURE_WORDS.get(word, measure)
    period_fits = not period if scope == "run" else bool(period)
    if not (scope and measure and period_fits) or (of_role and scope == "company"):
        culprit = key_path or written
        raise ValueError(f"'{culprit}' does not say what it limits, and for how long. {remedy}")
    if scope == "run" and measure not in ("tokens", "usd"):
        raise ValueError(f"'{key_path}': one run is limited in usd and tokens. For its time, set 'timeout'.")
    return scope, period, measure


def _parse_amount(written: str, measure: Measure, key_path: str) -> float:
    plain = re.sub(_CURRENCY_OR_SEPARATOR, "", written.casefold())
    if plain in ("unlimited", "none"):
        return math.inf
    multipliers = {"": 1, "k": 1e3}
    if measure == "tokens":  # elsewhere `m` may mean minutes
        multipliers |= {"m": 1e6, "b": 1e9}
    number = re.fullmatch(_NUMBER_AND_SUFFIX, plain)
    if number and number[2] in multipliers:
        return float(number[1]) * multipliers[number[2]]
    if measure == "minutes" and re.match(r"\d.*[a-z]", plain):
        return times.parse_duration(plain) / times.MINUTE
    raise ValueError(
        f"{key_path}: '{written[:40]}' is not an amount. Write a number such as 2.5, or unlimited."
    )


class CompanyKeys(NamedTuple):
    budgets: Annotated[
        Limits, Spelled(partial(_parse_budget, of_role=False), shaped=True), Also("budget")
    ] = {}


class RoleKeys(NamedTuple):
    budget: Annotated[
        Limits, Spelled(partial(_parse_budget, of_role=True), shaped=True), Also("budgets")
    ] = {}


def by_role(snap: Snapshot) -> dict[str, Limits]:
    """Each role's limits. A role whose budget cannot be read is left out. Get it with `snap.memo(by_role)`."""
    company = snap.config(CompanyKeys).record
    if not company:
        return {}
    files = snap.role_keys(RoleKeys)
    return {
        role: DEFAULTS | company.budgets | file.record.budget for role, file in files.items() if file.record
    }


def problems(snap: Snapshot) -> list[Problem]:
    of_roles = [problem for file in snap.role_keys(RoleKeys).values() for problem in file.problems]
    return [*snap.config(CompanyKeys).problems, *of_roles]


def show(measure: Measure, amount: float) -> str:
    """Such as `$2.50`, `1 run` or `5,000 tokens`."""
    if measure == "usd":
        return f"${amount:,.2f}"
    unit = measure.removesuffix("s") if amount == 1 else measure
    return f"{round(amount, ndigits=2):,.15g} {unit}"
