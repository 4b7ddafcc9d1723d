"""What the held command of a call is itself given, which is all that a checklist's pass can vouch for."""

import re
from collections.abc import Iterator

from orgos.features.gate.calls import Call
from orgos.features.gate.judge import Verdict
from orgos.features.gate.policy import Step
from orgos.features.gate.rules.phrases import program_words
from orgos.features.gate.shell import wrappers
from orgos.features.gate.shell.command import UNKNOWN

_INERT = ("", "cd", "cat", "echo", "printf", "set")


def given(call: Call, verdict: Verdict) -> tuple[list[str], str] | None:
    """Its arguments and input, and its folder. None if more is held, or an earlier command could alter them."""
    at = [held for _, held in verdict.steps].index(True)
    if len(verdict.findings) > 1 or not all(_is_inert(step) for step, _ in verdict.steps[:at]):
        return None
    command = verdict.steps[at][0].command
    if not command.words:
        return list(_strings(call.input)), call.cwd
    texts = [*program_words(command)[1:], command.stdin or ""]
    # A file whose content it gets, as from `$(cat post.md)`, becomes a word of its own.
    return [part for text in texts for part in re.split(f"{UNKNOWN}<(.*?)>", text) if part], command.cwd


def _is_inert(step: Step) -> bool:
    command = step.command
    if any(change.word != "/dev/null" for change in step.changes):
        return False
    inline_shell = command.name in wrappers.SHELLS and command.args[:1] in (("-c",), ("-lc",))
    return command.name in _INERT or inline_shell or any(wrappers.started_by(command))


def _strings(value: object) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _strings(item)
