"""What one turn spent, where a CLI gives only a conversation's running totals, or no price."""

from orgos.adapters.agents.conversations import Conversation
from orgos.adapters.agents.harness import Reading, Setup, Tokens
from orgos.adapters.agents.plan import Plan
from orgos.core.runner.command import COST_DIGITS
from orgos.core.schedule.dispatch import Result
from orgos.core.schedule.requests import Spent


def of_this_turn(reading: Reading, before: Conversation) -> Reading:
    """Take earlier turns out of a running total. One that has fallen has started again from zero."""
    if reading.cumulative_cost and reading.cost_usd and reading.cost_usd >= before.cost_usd:
        return reading._replace(cost_usd=reading.cost_usd - before.cost_usd)
    if not (reading.cumulative and reading.tokens) or sum(reading.tokens) < sum(before.tokens):
        return reading
    tokens = Tokens(*(max(now - then, 0) for now, then in zip(reading.tokens, before.tokens, strict=True)))
    cost = None if reading.cost_usd is None else max(reading.cost_usd - before.cost_usd, 0)
    return reading._replace(tokens=tokens, cost_usd=cost)


def conversation_after(before: Conversation, reading: Reading) -> Conversation:
    """With the running totals that its next turn's are to be set against."""
    after = before._replace(session=reading.session or before.session)
    if reading.cumulative and reading.tokens:
        return after._replace(tokens=tuple(reading.tokens), cost_usd=reading.cost_usd or 0)
    if reading.cumulative_cost and reading.cost_usd:
        return after._replace(cost_usd=reading.cost_usd)
    return after


def priced(reading: Reading, plan: Plan, setup: Setup) -> Reading:
    """Where the CLI gave no cost, work it out from the company's prices."""
    price = plan.price(reading.model, setup.model)
    if reading.cost_usd is None and reading.tokens and reading.itemised and price:
        return reading._replace(cost_usd=price.cost_of(reading.tokens))
    return reading


def spent_by(result: Result) -> Spent:
    return Spent(tokens=result.tokens, cost_usd=result.cost_usd)


def add_spent(*parts: Spent) -> Spent:
    """A figure that no part has stays unknown, and does not become 0."""
    tokens = [part.tokens for part in parts if part.tokens is not None]
    costs = [part.cost_usd for part in parts if part.cost_usd is not None]
    return Spent(
        tokens=sum(tokens) if tokens else None, cost_usd=round(sum(costs), COST_DIGITS) if costs else None
    )
