"""Budgets as people write them, and their defaults."""

import math
import re
from collections.abc import Iterator
from functools import partial
from typing import Annotated, Any, NamedTuple

from orgos.core.state.snapshot import Snapshot
from orgos.files import times
from orgos.files.errors import Problem
from orgos.files.records import Also, Spelled

MEASURES = ("runs", "minutes", "tokens", "usd")
Limits = dict[tuple[str, str, str], float]  # by (run, role or company; day, month, or "" for a run; measure)

DEFAULTS: Limits = {("run", "", "tokens"): 10e6, ("run", "", "usd"): 10} | {
    (scope, period, measure): amount
    for (scope, period), amounts in {
        ("role", "day"): (50, 480, 50e6, 25),
        ("role", "month"): (1000, 7200, 750e6, 300),
        ("company", "day"): (300, 2400, 300e6, 100),
        ("company", "month"): (6000, 48000, 5e9, 1500),
    }.items()
    for measure, amount in zip(MEASURES, amounts, strict=True)
}
_WORDS = {
    word: (place, spellings.split()[0])
    for place, meanings in enumerate(
        (
            ("run", "role roles", "company total"),
            ("day daily", "month monthly"),
            ("runs", "minutes mins", "tokens", "usd dollars cost"),
        )
    )
    for spellings in meanings
    for word in spellings.split()
}
_FORM = "{day: {runs: 20, minutes: 120, tokens: 5M, usd: 10}, month: {usd: 100}}"


def _read(scope: str, value: Any) -> Limits:
    """The words of the keys above a number say what it limits, so `day: {usd: 5}` is `usd_per_day: 5`."""
    form = f"Write it like {_FORM}." if scope else f"Write 'role:' or 'company:' under it, like {_FORM}."
    limits: Limits = {}
    for path, written in _leaves(value, ()):
        where, key = ".".join(path), [scope, "", ""]
        for word in re.findall(r"[A-Z]?[a-z]+|[^\W_a-z]+", where):
            if word.casefold() in _WORDS:
                place, meaning = _WORDS[word.casefold()]
                key[place] = meaning
            elif word.casefold() not in ("per", "max"):
                raise ValueError(f"'{word[:40]}' is no part of a budget. {form}")
        if not (key[0] and key[2]) or bool(key[1]) == (key[0] == "run") or (scope and key[0] == "company"):
            raise ValueError(f"'{where or written}' does not say what it limits, and for how long. {form}")
        if key[0] == "run" and key[2] not in ("tokens", "usd"):
            raise ValueError(f"'{where}': one run is limited in usd and tokens. For its time, set 'timeout'.")
        amount = _amount(written, key[2], where)
        if limits.setdefault((key[0], key[1], key[2]), amount) != amount:
            raise ValueError(f"'{where}' is given twice with different values. Keep one.")
    return limits


def _leaves(value: Any, path: tuple[str, ...]) -> Iterator[tuple[tuple[str, ...], str]]:
    if isinstance(value, dict):
        for name, inner in value.items():
            if name.isdigit():  # between braces, YAML splits 1,000 at its comma
                raise ValueError("a number between { } cannot hold a comma. Write it like 50000 or 50k.")
            yield from _leaves(inner, (*path, name))
    elif value:
        yield path, str(value).strip()


def _amount(written: str, measure: str, where: str) -> float:
    plain = re.sub(r"^\$ ?| ?(\$|usd)$|[,_](?=\d{3}(\D|$))", "", written.casefold())
    if plain in ("unlimited", "none"):
        return math.inf
    sizes = {"": 1, "k": 1e3} | ({"m": 1e6, "b": 1e9} if measure == "tokens" else {})
    number = re.fullmatch(r"(\d{1,15}(?:\.\d+)?|\.\d+) ?([a-z]?)", plain)
    if number and number[2] in sizes:
        return float(number[1]) * sizes[number[2]]
    if measure == "minutes" and re.match(r"\d.*[a-z]", plain):
        return times.parse_duration(plain) / times.MINUTE
    raise ValueError(f"{where}: '{written[:40]}' is not an amount. Write a number such as 2.5, or unlimited.")


class CompanyKeys(NamedTuple):
    budgets: Annotated[Limits, Spelled(partial(_read, ""), shaped=True), Also("budget")] = {}


class RoleKeys(NamedTuple):
    budget: Annotated[Limits, Spelled(partial(_read, "role"), shaped=True), Also("budgets")] = {}


def by_role(snap: Snapshot) -> dict[str, Limits]:
    """The limits that apply to each role, but for those whose budget cannot be read. Get it with `snap.memo`."""
    company = snap.config(CompanyKeys).record
    own = {role: file.record for role, file in snap.role_keys(RoleKeys).items()}
    return {role: DEFAULTS | company.budgets | keys.budget for role, keys in own.items() if keys and company}


def problems(snap: Snapshot) -> list[Problem]:
    of_roles = (problem for file in snap.role_keys(RoleKeys).values() for problem in file.problems)
    return [*snap.config(CompanyKeys).problems, *of_roles]


def show(measure: str, amount: float) -> str:
    if measure == "usd":
        return f"${amount:,.2f}"
    return f"{round(amount, 2):,.15g} {measure.removesuffix('s') if amount == 1 else measure}"
