"""Tools that put a role's work before others: decisions and deliverables."""

from typing import Annotated, Any, Literal

from pydantic import Field

from orgos.features.decisions import asking, record
from orgos.mcp.seat import Seat


class Results(Seat):
    def decision_ask(
        self,
        title: str,
        door: Annotated[Literal["two-way", "one-way"], Field(description="two-way if it is easily undone.")],
        why: str,
        options: tuple[str, ...] = (),
        recommend: Annotated[str, Field(description="An option's number or text, or advice.")] = "",
        blocks: Annotated[tuple[str, ...], Field(description="What waits for the verdict.")] = (),
        topic: Annotated[str, Field(description="Such as pricing. Some topics are always one-way.")] = "",
        body: Annotated[str, Field(description="More detail, in Markdown.")] = "",
    ) -> Any:
        """Record a reversible choice, or put an irreversible one to the founder.

        Act on it only if `go_ahead` is true. Otherwise turn to other work: the verdict will come as a signal.
        """
        question = record.Question(title, why, door, options, recommend, blocks, topic, body)
        with self._act() as tx:
            decision, _ = asking.ask(tx, question)
            return record.as_json(tx, decision) | {"go_ahead": decision.state == "recorded"}
