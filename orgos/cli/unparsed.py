"""`orgos boot ROLE` and `orgos brief`, with no option. There is nothing to parse, and click would add a fifth."""

import sys
from typing import TYPE_CHECKING

from orgos import opening
from orgos.cli import colours
from orgos.files import text

if TYPE_CHECKING:
    from orgos.core.boot.steps import Boot


def print_boot(role: str) -> int:
    from orgos.core.boot import steps

    with opening.open_company().write(role) as tx:
        composed = steps.boot_by_hand(tx, role)
    print(text.printable(composed.text).rstrip("\n"), flush=True)
    warn_if_over_budget(composed)
    return 0


def print_brief() -> int:
    from orgos.core.reports import brief

    with opening.open_company().read() as snap:
        page = brief.compose(snap)
    print(colours.of_markdown(page.text).rstrip("\n"), flush=True)
    return 0


def warn_if_over_budget(composed: "Boot") -> None:
    if text.tokens(composed.text) > composed.budget:
        remedy = "Shorten it, or raise boot_tokens."
        print(f"orgos: what is never cut is over {composed.budget} tokens. {remedy}", file=sys.stderr)
