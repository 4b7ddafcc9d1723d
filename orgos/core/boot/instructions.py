"""What orgos itself tells a role: who it is, who else there is, and the commands to work with."""

import shlex

from orgos.core.signals import signal_files
from orgos.core.signals.lifecycle import Signal
from orgos.core.signals.signal_files import Type, type_name
from orgos.core.state.roles import FOUNDER, Role
from orgos.core.state.snapshot import Snapshot
from orgos.files import text

_COLLEAGUES, _TYPES = 32, 16


def introduce(snap: Snapshot, role: Role) -> str:
    return f"You are {_describe(snap, role)}."


def show_file(snap: Snapshot, path: str) -> str:
    return f"cat {shlex.quote(str(snap.root / path))}"


def compose(snap: Snapshot, role: Role, waiting: list[Signal]) -> str:
    """Step 7."""
    boss = snap.team.boss(role.id)
    others = [other for other in snap.team.roles.values() if other.id != role.id]
    others.sort(
        key=lambda o: (o.id != boss and snap.team.boss(o.id) != role.id, o.department != role.department)
    )
    colleagues = [f"- {_describe(snap, other)}" for other in others[:_COLLEAGUES]]
    if len(others) > _COLLEAGUES:
        colleagues.append(f"- and {len(others) - _COLLEAGUES} more: `{snap.command(role.id, 'role list')}`")
    colleagues.append(
        f"- {FOUNDER}: the human, whose attention is scarce. Send only failures and what cannot be undone."
    )
    declared = signal_files.declared_types(snap)
    types = [_type(name, rules) for name, rules in declared.items() if rules]
    if len(types) > _TYPES:
        types[_TYPES:] = [f"- and {len(types) - _TYPES} more in protocols/signals.yaml"]
    blocks = [
        "Work through your inbox, most urgent first. A signal stays open, and turns late, until you consume it. "
        "Hand off before you stop: whoever must act next gets a signal from you, with what they need to know.",
        "\n".join(["Commands:", *_commands(snap, role, waiting, others[0].id if others else FOUNDER)]),
        "\n".join(["Colleagues:", *colleagues]),
        "\n".join(["Signal types, which need no --to:", *types]) if types else "",
    ]
    return "\n\n".join(filter(None, blocks))


def _commands(snap: Snapshot, role: Role, waiting: list[Signal], colleague: str) -> list[str]:
    to = f"--to {shlex.quote(colleague)}"
    lines = {
        "Hand off": snap.command(
            role.id, "signal send", "", f"{to} --title 'What is needed' --body 'The details'"
        )
    }
    if waiting:
        first = waiting[0].id
        lines = {
            "Consume a signal": snap.command(role.id, "signal done", first, "--note 'What came of it'"),
            "Or answer its sender": snap.command(role.id, "signal reply", first) + " 'Your answer'",
            "Or pass it on": snap.command(role.id, "signal forward", first, to),
        } | lines
    return [f"- {what}: `{command}`" for what, command in lines.items()]


def _describe(snap: Snapshot, role: Role) -> str:
    boss = snap.team.boss(role.id)
    facts = (role.header.name, role.header.title, role.department, boss and f"reports to {boss}")
    about = text.one_line(", ".join(filter(None, facts)), 120)
    return f"{role.id} ({about})" if about else role.id


def _type(name: str, rules: Type) -> str:
    to = f"to {', '.join(rules.to)}" if rules.to else "to whom you name"
    return "- " + text.one_line(f"{type_name(name)}: {to}. {rules.description}", 160)
