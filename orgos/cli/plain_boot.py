"""`orgos boot ROLE` with no option, as agents start. There is nothing to parse, and click would add a fifth to it."""

import sys

from orgos import opening
from orgos.cli import failures
from orgos.core.boot import steps
from orgos.files import text


def main(role: str) -> int:
    return failures.reporting(argv=[], run=lambda: _boot(role))


def warn_if_over_budget(composed: steps.Boot) -> None:
    if text.tokens(composed.text) > composed.budget:
        remedy = "Shorten it, or raise boot_tokens."
        print(f"orgos: what is never cut is over {composed.budget} tokens. {remedy}", file=sys.stderr)


def _boot(role: str) -> int:
    with opening.open_company().write(role) as tx:
        composed = steps.boot_by_hand(tx, role)
    print(text.printable(composed.text).rstrip("\n"), flush=True)
    warn_if_over_budget(composed)
    return 0
