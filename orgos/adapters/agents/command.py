"""The core's `command` runner as an agent CLI, so that it has prices, budgets and conversations too."""

from orgos.adapters.agents.harness import Invocation, Reading, Setup, Tokens
from orgos.core.runner import command

VARIABLES = (*command.VARIABLES, "ORGOS_SESSION", "ORGOS_MAX_USD")


def invocation(setup: Setup) -> Invocation:
    env = command.variables(setup.folder, setup.model)
    if setup.session:
        env["ORGOS_SESSION"] = setup.session
    if setup.max_usd is not None:
        env["ORGOS_MAX_USD"] = f"{setup.max_usd:.4f}"
    return Invocation(argv=(*setup.program, *setup.arguments), env=env, files={})


def read(output: str, setup: Setup) -> Reading:
    usage, warnings = command.read_report(setup.folder)
    return Reading(
        output=output,
        error=usage.error,
        model=usage.model or setup.model,
        session=usage.session,
        tokens=_tokens(usage),
        itemised=usage.itemised_tokens is not None,
        cost_usd=usage.cost_usd,
        context_fill=usage.context_fill,
        warnings=warnings,
    )


def _tokens(usage: command.Usage) -> Tokens | None:
    if usage.itemised_tokens:
        return Tokens(*usage.itemised_tokens)
    return None if usage.total_tokens is None else Tokens(input=usage.total_tokens)
