"""What orgos itself tells a role: who it is, who else there is, and the commands to work with."""

import shlex

from orgos.core.signals import signal_files
from orgos.core.signals.lifecycle import Signal
from orgos.core.signals.signal_files import Type, type_name
from orgos.core.state.roles import FOUNDER, Role
from orgos.core.state.snapshot import Snapshot
from orgos.files import text

_MAX_COLLEAGUES = 32
_MAX_TYPES = 16
_HOW_TO_WORK = (
    "Work through your inbox, most urgent first. A signal stays open, and turns late, until you consume it. "
    "Hand off before you stop: whoever must act next gets a signal from you, with what they need to know."
)


def introduce(snap: Snapshot, role: Role) -> str:
    return f"You are {_describe_role(snap, role)}."


def show_file(snap: Snapshot, path: str) -> str:
    """A command that prints the file from any folder."""
    return f"cat {shlex.quote(str(snap.root / path))}"


def compose(snap: Snapshot, role: Role, waiting: list[Signal]) -> str:
    """The text of step 7."""
    colleagues = _nearest_first(snap, role)  # since a large company's list is cut
    example_recipient = colleagues[0].id if colleagues else FOUNDER
    blocks = [
        _HOW_TO_WORK,
        _bullets("Commands:", _commands(snap, role, waiting, example_recipient)),
        _bullets("Colleagues:", _colleague_lines(snap, role, colleagues)),
    ]
    if types := _type_lines(snap):
        blocks.append(_bullets("Signal types, which need no --to:", types))
    return "\n\n".join(blocks)


def _bullets(heading: str, lines: list[str]) -> str:
    return "\n- ".join([heading, *lines])


def _nearest_first(snap: Snapshot, role: Role) -> list[Role]:
    """The other roles: its boss and its reports, then its department, then the rest."""
    boss = snap.team.boss(role.id)

    def distance(other: Role) -> tuple[bool, bool]:
        in_line = other.id == boss or snap.team.boss(other.id) == role.id
        return not in_line, other.department != role.department

    return sorted((other for other in snap.team.roles.values() if other.id != role.id), key=distance)


def _colleague_lines(snap: Snapshot, role: Role, colleagues: list[Role]) -> list[str]:
    lines = [_describe_role(snap, colleague) for colleague in colleagues[:_MAX_COLLEAGUES]]
    if len(colleagues) > _MAX_COLLEAGUES:
        unnamed = len(colleagues) - _MAX_COLLEAGUES
        list_all = snap.command(role.id, "role list")
        lines.append(f"and {unnamed} more: `{list_all}`")
    lines.append(
        f"{FOUNDER}: the human, whose attention is scarce. Send only failures and what cannot be undone."
    )
    return lines


def _type_lines(snap: Snapshot) -> list[str]:
    declared = signal_files.declared_types(snap)
    lines = [_describe_type(name, rules) for name, rules in declared.items() if rules]
    if len(lines) > _MAX_TYPES:
        return [*lines[:_MAX_TYPES], f"and {len(lines) - _MAX_TYPES} more in protocols/signals.yaml"]
    return lines


def _commands(snap: Snapshot, role: Role, waiting: list[Signal], recipient: str) -> list[str]:
    """Example commands. Each names a real signal and a real colleague, so that it works as it is pasted."""
    to = f"--to {shlex.quote(recipient)}"
    commands = {}
    if waiting:
        first = waiting[0].id
        commands["Consume a signal"] = snap.command(role.id, "signal done", first, "--note 'What came of it'")
        commands["Or answer its sender"] = snap.command(role.id, "signal reply", first) + " 'Your answer'"
        commands["Or pass it on"] = snap.command(role.id, "signal forward", first, to)
    options = f"{to} --title 'What is needed' --body 'The details'"
    commands["Hand off"] = snap.command(role.id, "signal send", options=options)
    return [f"{purpose}: `{command}`" for purpose, command in commands.items()]


def _describe_role(snap: Snapshot, role: Role) -> str:
    facts = [role.header.name, role.header.title, role.department]
    if boss := snap.team.boss(role.id):
        facts.append(f"reports to {boss}")
    about = text.one_line(", ".join(filter(None, facts)), limit=120)
    return f"{role.id} ({about})" if about else role.id


def _describe_type(name: str, rules: Type) -> str:
    recipients = ", ".join(rules.to) if rules.to else "whom you name"
    return text.one_line(f"{type_name(name)}: to {recipients}. {rules.description}", limit=160)
