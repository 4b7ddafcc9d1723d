"""Tools for booting and for signals."""

from typing import Annotated

from pydantic import Field

from orgos.core.boot import steps
from orgos.core.schedule import forecast
from orgos.core.signals import actions, inbox
from orgos.core.signals.drafts import Draft
from orgos.features.goals import standing
from orgos.files import text
from orgos.mcp.toolset import Toolset, read_only

Id = Annotated[str, Field(description="The signal's id, or a unique prefix of it.")]
Names = Annotated[list[str] | str, Field(description="Roles, departments, 'founder' or 'all'.")]


class SignalTools(Toolset):
    def boot(self) -> str:
        """Read your briefing: the company's state, your role, what you know, and what waits on you.

        Call it first, unless your prompt is that briefing. You may change nothing until you have booted, and a
        boot lasts 12 hours. It shows signals and consumes none.
        """
        with self.company.write(self.role) as tx:
            return steps.boot_by_hand(tx, self.role).text

    @read_only
    def signal_list(
        self,
        *,
        id: Annotated[str, Field(description="Show this signal and its whole thread, open or not.")] = "",
        recipient: Annotated[str, Field(description="Whose signals; by default yours.")] = "",
        limit: Annotated[int, Field(ge=1, le=200)] = 20,
    ) -> object:
        """List the open signals that wait on you, most urgent first, or read one thread. Consumes nothing."""
        with self.company.read() as snap:
            if id:
                chosen = inbox.find(snap, id)
                signals = inbox.thread(snap, chosen)
            else:
                signals = inbox.listing(snap, recipient or self.role)
            return {
                "signals": [inbox.as_json(snap, signal) for signal in signals[:limit]],
                "total": len(signals),
            }

    def signal_send(
        self,
        *,
        title: str,
        to: Names = "",
        body: Annotated[
            str, Field(description="Markdown. Say all that the recipient needs in order to act.")
        ] = "",
        type: Annotated[
            str, Field(description="A type in signals.yaml supplies `to`, `sla` and the rest.")
        ] = "",
        priority: Annotated[str, Field(description="critical, high, normal or low.")] = "",
        sla: Annotated[str, Field(description="When it is due: a duration such as 24h, or a time.")] = "",
        expires: Annotated[str, Field(description="A duration, a time, or 'never'.")] = "",
        key: Annotated[
            str, Field(description="While a signal with this key is open, that one is returned.")
        ] = "",
        wake: Annotated[bool, Field(description="Start the recipient now, not at its next slot.")] = False,
        goal: Annotated[str, Field(description="The id of the goal that it serves.")] = "",
    ) -> object:
        """Hand work or news to other roles. To answer a signal that you received, use signal_reply."""
        draft = Draft(
            type=type,
            to=text.between_commas(to),
            title=title,
            body=body,
            priority=priority,
            sla=sla,
            expires=expires,
            wake=wake,
            key=key,
        )
        with self.company.write(self.role) as tx:
            if goal:
                draft = draft._replace(goal=standing.find(tx, goal).id)
            sent, is_new = actions.send(tx, draft)
            return {
                **inbox.as_json(tx, sent),
                "new": is_new,
                "outlook": list(forecast.describe_delivery(tx, sent)),
            }

    def signal_done(
        self, id: Id, note: Annotated[str, Field(description="What you did; passed on to what follows.")] = ""
    ) -> object:
        """Consume a signal once you have handled it. Until you do, it stays in your inbox and grows late."""
        with self.company.act(self.role) as tx:
            return inbox.as_json(tx, actions.done(tx, id, note))

    def signal_reply(self, id: Id, text: str) -> object:
        """Consume a signal and answer the other side of its thread, who is woken. Returns the answer."""
        with self.company.act(self.role) as tx:
            original, answer = actions.reply(tx, id, text)
            return {**inbox.as_json(tx, answer or original), "replied": bool(answer)}

    def signal_forward(self, id: Id, to: Names, note: str = "") -> object:
        """Pass a signal that is not yours to handle on to someone else. Its clock keeps running."""
        with self.company.act(self.role) as tx:
            return inbox.as_json(tx, actions.forward(tx, id, text.between_commas(to), note))
