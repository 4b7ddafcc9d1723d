"""What a boot says about decisions. Every boot imports this."""

from collections.abc import Iterator

from orgos.core.boot.parts import MAX_NAMED, BootStep, Part
from orgos.core.state.roles import Role
from orgos.core.state.snapshot import Snapshot
from orgos.features.decisions import record
from orgos.files import text


def boot_parts(snap: Snapshot, role: Role) -> Iterator[Part]:
    ask_command = snap.command(
        role.id, "decision ask", options="'What you decide' --door two-way --why 'The reason'"
    )
    how_to_ask = (
        f"Record a choice that can be undone, and go ahead: `{ask_command}`. "
        "For one that cannot, say `--door one-way`, "
        "add `--option`, `--recommend` and `--blocks`, and wait for the verdict signal."
    )
    yield Part(step=BootStep.WORK, text=how_to_ask, required=True)
    if waiting := [decision for decision in record.waiting(snap) if role.id in decision.askers]:
        how_many = text.count(len(waiting), "decision")
        lines = [f"The founder has yet to settle {how_many} of yours. Do not go ahead with:"]
        for decision in waiting[-MAX_NAMED:]:
            lines.append(f"- {decision.id}: {text.one_line(decision.question.title)}")
        yield Part(step=BootStep.WORK, text="\n".join(lines), required=True)
