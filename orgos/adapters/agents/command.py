"""Any program as a runner. It reports its usage, if it can, as JSON in the file that ORGOS_USAGE names."""

import json
from typing import Any

from orgos.adapters.agents import harness
from orgos.adapters.agents.harness import Invocation, Reading, Setup, Tokens
from orgos.files import text
from orgos.files.errors import OrgosError, unknown

_SPLIT = ("input_tokens", "cache_read_tokens", "cache_write_tokens", "output_tokens")
_NUMBERS = (*_SPLIT, "tokens", "cost_usd", "context_fill")
_WORDS = ("model", "session", "error")


def invocation(setup: Setup) -> Invocation:
    env = {
        "ORGOS_USAGE": str(setup.folder / "usage.json"),
        "ORGOS_MODEL": setup.model,
        "ORGOS_SESSION": setup.session,
        "ORGOS_MAX_USD": None if setup.max_usd is None else f"{setup.max_usd:.4f}",
    }
    return Invocation((*setup.program, *setup.arguments), {name: it for name, it in env.items() if it}, {})


def read(output: str, setup: Setup) -> Reading:
    said, warnings = _report(setup)
    split = harness.tokens(said, *_SPLIT) if said.keys() & set(_SPLIT) else None
    return Reading(
        output=output,
        error=said.get("error"),
        model=said.get("model") or setup.model,
        session=said.get("session"),
        tokens=split or (Tokens(int(said["tokens"])) if "tokens" in said else None),
        itemised=split is not None,
        cost_usd=said.get("cost_usd"),
        context_fill=said.get("context_fill"),
        warnings=tuple(f"ORGOS_USAGE: {warning}" for warning in warnings),
    )


def _report(setup: Setup) -> tuple[dict[str, Any], list[str]]:
    """The values that can be used, and what is wrong with the rest."""
    if not (setup.folder / "usage.json").exists():
        return {}, []
    try:
        said = json.loads(text.read(setup.folder, "usage.json")).items()
    except OrgosError as error:
        return {}, [error.problem.message]
    except (ValueError, AttributeError, RecursionError):
        return {}, ['is not a JSON object. Write one like {"tokens": 1200, "cost_usd": 0.02}.']
    faults = {key: _fault(key, value) for key, value in said if value is not None}
    good = {key: value for key, value in said if key in faults and not faults[key]}
    return good, list(filter(None, faults.values()))


def _fault(key: str, value: object) -> str | None:
    if key in _WORDS:
        return None if isinstance(value, str) else f"'{key}' must be text."
    if key not in _NUMBERS:
        return unknown("key", key, (*_NUMBERS, *_WORDS))
    if isinstance(value, bool) or not isinstance(value, int | float) or not 0 <= value < 1e15:
        return f"'{key}' must be a number, 0 or more."
    if key == "context_fill" and value > 1:
        return "'context_fill' is a share from 0 to 1. Write 0.85 for 85%."
    return None
