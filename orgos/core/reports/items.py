"""One thing that waits on the founder, and their answer to it."""

from collections.abc import Callable
from typing import Literal, NamedTuple

from orgos.core.state.transaction import Transaction
from orgos.files.stored import JsonObject

Verb = Literal["yes", "no", "option", "always", "done", "snooze", "text"]


class Answer(NamedTuple):
    verb: Verb
    text: str = ""  # the founder's own words, after the verb
    option: int | None = None
    whole: str = ""  # as it was typed

    @property
    def words(self) -> str:
        """The answer as a message to pass on."""
        if self.whole:
            return self.whole
        verb = "" if self.verb == "text" else self.verb
        return " ".join(str(part) for part in (verb, self.option, self.text) if part)


class Item(NamedTuple):
    """One entry of the founder's queue."""

    kind: str
    id: str  # with `kind`, the same for as long as it waits
    title: str
    since: float
    command: str  # answers it without the queue's numbers
    # Says what it did, or raises if the answer makes no sense for this item.
    apply_answer: Callable[[Transaction, Answer], str]
    role: str = ""  # who raised it
    facts: str = ""  # a few words, on the title's line
    detail: tuple[str, ...] = ()  # lines below it
    options: tuple[str, ...] = ()
    blocks: int = 0  # how many things wait on it in turn
    priority: str = "normal"
    path: str = ""
    data: JsonObject = {}  # more for --json
    n: int | None = None  # the number by which the founder answers it
    verbs: tuple[Verb, ...] = ("yes", "no", "done", "text")  # those to offer, the likeliest first
    body: str = ""  # Markdown to read before answering, such as a diff
    snoozed: float | None = None  # until when
    irreversible: bool = False  # a choice that cannot be undone, which goes before all others

    @property
    def is_signal(self) -> bool:
        """Whether it stands for a signal, whose id it then has."""
        return self.path.startswith("signals/")
