"""One thing that waits on the founder, and their answer to it."""

from collections.abc import Callable
from typing import Literal, NamedTuple

from orgos.core.state.transaction import Transaction
from orgos.files.stored import JsonObject

Verb = Literal["yes", "no", "option", "always", "done", "snooze", "text", "ask"]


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


class Choice(NamedTuple):
    """An answer that an item offers. Whatever shows it to the founder shows its effect too."""

    verb: Verb
    label: str  # a few words for a button
    effect: str  # a sentence that says what it will do, and to whom
    option: int | None = None  # the one that it takes

    @property
    def words(self) -> str:
        """What to type after the item's number."""
        if self.verb == "option":
            return f"option {self.option}"
        if self.verb == "ask":
            return "ask YOUR QUESTION"
        return "YOUR WORDS" if self.verb == "text" else self.verb


class Turn(NamedTuple):
    """The founder's question about an item, or a role's answer."""

    speaker: str
    text: str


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
    choices: tuple[Choice, ...] = ()  # only those that can work now, the likeliest first
    exchange: tuple[Turn, ...] = ()  # oldest first
    needed_by: float | None = None
    body: str = ""  # Markdown to read before answering, such as a diff
    snoozed: float | None = None  # until when
    irreversible: bool = False  # a choice that cannot be undone, which goes before all others

    @property
    def suggested(self) -> Choice | None:
        """The likeliest answer, or None where only a change to a file settles it."""
        return next((choice for choice in self.choices if choice.verb != "snooze"), None)

    @property
    def verbs(self) -> tuple[Verb, ...]:
        """The `answers` of --json, which has never listed an option, a question or a snooze."""
        return tuple(choice.verb for choice in self.choices if choice.verb not in ("option", "ask", "snooze"))

    def offers(self, verb: Verb) -> bool:
        return any(choice.verb == verb for choice in self.choices)

    @property
    def is_signal(self) -> bool:
        """Whether it stands for a signal, whose id it then has."""
        return self.path.startswith("signals/")
