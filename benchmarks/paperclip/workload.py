"""What both products are given: the same agents, the same script for each, and the same items."""

import random
from typing import NamedTuple

from benchmarks.company import ROLES, prose

ITEMS = 1000
READER = "product-1"  # whose items are listed, and as whom the MCP server acts
RECIPIENT = "growth-1"  # who gets the items that are added

# Its first act marks its launch. It then stays while the benchmark closes its item, so that nothing retries it.
AGENT_SECONDS = 2
AGENT_SCRIPT = f'touch "launched-$1"\nsleep {AGENT_SECONDS}\n'


class Item(NamedTuple):
    """A signal in orgos, and an issue in Paperclip."""

    title: str
    body: str
    agent: str
    priority: str = "low"  # critical, high and low mean the same in both


def make_items() -> list[Item]:
    rng = random.Random(1)
    return [
        Item(
            title=f"Item {number}: {prose(rng, words=5)}",
            body=prose(rng, words=60),
            agent=ROLES[number % len(ROLES)],
        )
        for number in range(ITEMS)
    ]
