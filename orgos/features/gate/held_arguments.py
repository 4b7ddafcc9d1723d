"""The arguments and input of a held command.

A text that passed its checklist may be published without the founder, but only if the held command is given that text.
"""

import re
from collections.abc import Iterator
from typing import NamedTuple

from orgos.features.gate.calls import ToolCall
from orgos.features.gate.judge import Verdict
from orgos.features.gate.policy import Step
from orgos.features.gate.rules.phrases import program_words
from orgos.features.gate.shell import wrappers
from orgos.features.gate.shell.command import UNREAD_FILE

_INERT_PROGRAMS = ("", "cd", "cat", "echo", "printf", "set")  # "" is an assignment, or the call as a whole


class HeldArguments(NamedTuple):
    rule: str  # that holds the command
    words: list[str]  # its arguments and its input
    cwd: str


def held_arguments(call: ToolCall, verdict: Verdict) -> HeldArguments | None:
    """None if more than one thing is held, or if an earlier command could alter what this one is given."""
    *earlier_steps, held_step = verdict.steps_until_finding
    if len(verdict.findings) > 1 or not all(map(_is_inert, earlier_steps)):
        return None
    rule = verdict.findings[0].rule
    command = held_step.command
    if not command.words:  # a tool that is not a shell
        return HeldArguments(rule=rule, words=list(strings_in(call.input)), cwd=call.cwd)
    texts = [*program_words(command)[1:], command.stdin or ""]
    # A file whose content it gets, as from `$(cat post.md)`, becomes a word of its own.
    words = [word for text in texts for word in re.split(UNREAD_FILE, text) if word]
    return HeldArguments(rule=rule, words=words, cwd=command.cwd)


def _is_inert(step: Step) -> bool:
    """Whether it surely changes no file. What a wrapper or a shell starts is a step of its own."""
    command = step.command
    if any(change.word != "/dev/null" for change in step.changes):
        return False
    is_inline_shell = command.name in wrappers.SHELLS and command.args[:1] in (("-c",), ("-lc",))
    return command.name in _INERT_PROGRAMS or is_inline_shell or any(wrappers.started_by(command))


def strings_in(value: object) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict):
        yield from strings_in(list(value.values()))
    elif isinstance(value, list):
        for element in value:
            yield from strings_in(element)
