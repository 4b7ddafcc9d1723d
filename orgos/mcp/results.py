"""Tools that put a role's work before others: decisions and deliverables."""

from typing import Annotated, Literal

from pydantic import Field

from orgos.features.decisions import asking, record, stale
from orgos.features.deliverables import document, filing, requirements
from orgos.mcp.toolset import Toolset


class ResultTools(Toolset):
    def deliver(
        self,
        *,
        text: Annotated[
            str, Field(description="The whole Markdown document. Leave it out for the skeleton.")
        ] = "",
        answers: Annotated[
            str, Field(description="The id of the signal that it answers, which is consumed.")
        ] = "",
        work: Annotated[
            str, Field(description="The path of the file that your checklist judges, if any.")
        ] = "",
    ) -> object:
        """Hand over finished work as one self-contained document. Call it with no text first, for the skeleton.

        The document is filed and its next owner is signalled; or it is refused, with all that it lacks.
        """
        if text.strip():
            content = text.replace("\r\n", "\n")
            delivered = filing.deliver(self.company, self.role, content, "the document", answers, work)
            return delivered._asdict()
        with self.company.read() as snap:
            skeleton = document.template(with_work=bool(requirements.checklist_of(snap, self.role)))
        return f"Nothing is delivered yet. Fill this in, and call again with it as `text`.\n\n{skeleton}"

    def decision_ask(
        self,
        *,
        title: str,
        door: Annotated[Literal["two-way", "one-way"], Field(description="two-way if it is easily undone.")],
        why: str,
        options: Annotated[tuple[str, ...], Field(description="A question's first is its yes.")] = (),
        recommend: Annotated[str, Field(description="An option's number or text, or advice.")] = "",
        blocks: Annotated[tuple[str, ...], Field(description="What waits for the verdict.")] = (),
        topic: Annotated[str, Field(description="Such as pricing. Some topics are always one-way.")] = "",
        body: Annotated[str, Field(description="More detail, in Markdown.")] = "",
        needed_by: Annotated[str, Field(description="A time, or a duration such as 2d.")] = "",
    ) -> object:
        """Record a reversible choice, or put an irreversible one to the founder.

        Act on it only if `go_ahead` is true. Otherwise turn to other work: the verdict will come as a signal.
        """
        question = record.Question(
            title=title,
            why=why,
            door=door,
            options=options,
            recommend=recommend,
            blocks=blocks,
            topic=topic,
            body=body,
        )
        with self.company.act(self.role) as tx:
            decision, _ = asking.ask(tx, question, needed_by=needed_by)
            return record.as_json(tx, decision) | {"go_ahead": decision.state == "recorded"}

    def decision_withdraw(self, id: str, note: str = "") -> object:
        """Take back a question of yours that still waits for the founder. It is then not approved."""
        with self.company.act(self.role) as tx:
            return record.as_json(tx, stale.withdraw(tx, id, note))
