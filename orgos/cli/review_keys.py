"""`orgos review` at a terminal, where each item takes one key. No lock is held while it waits for one."""

from typing import Literal

import click

from orgos.cli import keys
from orgos.cli.base import Call, markdown, say
from orgos.core.reports import queue
from orgos.core.reports.items import Choice, Item, Verb
from orgos.features.desk import answers
from orgos.files import text
from orgos.files.errors import OrgosError

_VERB_KEYS: dict[Verb, str] = {
    "yes": "y",
    "no": "n",
    "always": "a",
    "done": "d",
    "text": "r",
    "ask": "?",
    "snooze": "s",
}
_MORE = "m"
_SKIP = " "
_QUIT = "q"
# Enter skips. Escape, Ctrl-D and the end of the input quit.
_SYNONYMS = {"\r": _SKIP, "\n": _SKIP, "\x1b": _QUIT, "\x04": _QUIT, "": _QUIT}
_OPTIONS_WITH_KEYS = 9
_SCREEN = 30  # lines of an item that are shown before more are asked for


def go_through(call: Call, items: list[Item]) -> None:
    for position, item in enumerate(items, 1):
        assert item.n
        if _review_item(call, item.n, heading=f"{position} of {len(items)}") == "quit":
            break
    with call.read() as snap:
        left = len(snap.memo(queue.waiting))
    click.echo(f"\n{text.count(left, 'item')} left." if left else "\nNothing waits on you.")


def _review_item(call: Call, n: int, heading: str) -> Literal["next", "quit"]:
    """Show an item, and take keys until it is answered or skipped."""
    with call.read() as snap:
        item = next((item for item in snap.memo(queue.everything) if item.n == n), None)
        if item is None:
            return "next"  # settled meanwhile, from chat or by an earlier answer
        lines = markdown(queue.item_page(snap, item)).splitlines()
    effects = [f"  {_key_for(choice)}  {text.printable(choice.effect)}" for choice in item.choices]
    to_show = [f"\n--- {heading}", *lines[:_SCREEN], "", *effects]
    hidden = lines[_SCREEN:]
    while True:
        with keys.listening():  # before the item is shown, so that no key typed ahead of it counts
            click.echo("".join(f"{line}\n" for line in to_show), nl=False)
            key = _read_key(_offered_keys(item, hidden_lines=len(hidden)))
        to_show = []
        if key == _QUIT:
            return "quit"
        if key == _MORE:
            to_show = [*hidden, "", *effects]
            hidden = []
        elif key == _SKIP or _try_answer(call, n, _words_for(key)):
            return "next"


def _key_for(choice: Choice) -> str:
    return str(choice.option) if choice.verb == "option" else _VERB_KEYS[choice.verb]


def _offered_keys(item: Item, hidden_lines: int) -> dict[str, str]:
    """Each key, and a word for it."""
    verbs = [choice.verb for choice in item.choices if choice.verb != "option"]
    offered: dict[str, str] = {_VERB_KEYS[verb]: "reply" if verb == "text" else verb for verb in verbs}
    for key in (_VERB_KEYS["yes"], _VERB_KEYS["no"]):
        if key in offered:
            offered[key.upper()] = f"{offered[key]} with a note"
    for number, _ in enumerate(item.options[:_OPTIONS_WITH_KEYS], 1):
        offered[str(number)] = f"option {number}"
    if hidden_lines:
        offered[_MORE] = f"{hidden_lines} more lines"
    return offered | {_SKIP: "skip", _QUIT: "quit"}


def _read_key(offered: dict[str, str]) -> str:
    labels = {"space" if key == _SKIP else key: action for key, action in offered.items()}
    while True:
        try:
            click.echo("  ".join(f"[{label}] {action}" for label, action in labels.items()))
            pressed = keys.read()
        except KeyboardInterrupt:
            return _QUIT
        key = _SYNONYMS.get(pressed, pressed)
        if key in offered:
            return key
        click.echo("Nothing was changed. Press just one of these keys:")


def _words_for(key: str) -> str:
    """What a key says, asking for the rest where there is more. Empty if the founder thinks better of it."""
    if key == _VERB_KEYS["snooze"]:
        return f"snooze {click.prompt('Snooze for', default=answers.DEFAULT_SNOOZE)}"
    if key == _VERB_KEYS["text"]:
        return str(click.prompt("Reply", default="", show_default=False)).strip()
    if key == _VERB_KEYS["ask"]:
        question = str(click.prompt("Question", default="", show_default=False)).strip()
        return f"ask: {question}" if question else ""
    if key.isdigit():
        return f"option {key}"
    verb = next(verb for verb, letter in _VERB_KEYS.items() if letter == key.lower())
    if key.isupper():
        return f"{verb}: {click.prompt('Note', default='', show_default=False)}"
    return verb


def _try_answer(call: Call, n: int, words: str) -> bool:
    """False if there were no words or they were refused, so that the item is asked about again."""
    if not words:
        return False
    try:
        with call.act() as tx:
            message = answers.answer(tx, n, words).message
    except OrgosError as error:
        say(str(error))
        return False
    click.echo(text.printable(message))
    return True
