"""What a boot says about decisions. Every boot imports this."""

from collections.abc import Iterator

from orgos.core.boot.parts import MAX_NAMED, BootStep, Part, Tip
from orgos.core.state.roles import Role
from orgos.core.state.snapshot import Snapshot
from orgos.files import text


def boot_tips() -> Iterator[Tip]:
    one_way = "(if irreversible, `one-way` and wait; the first `--option` is yes)"
    yield Tip(
        "Decide", "decision ask TITLE", "--why TEXT --door two-way", remark=one_way, tool="decision_ask"
    )
    yield Tip("Propose a change", "propose FILE", "--from DRAFT")


def boot_parts(snap: Snapshot, role: Role) -> Iterator[Part]:
    if not snap.journal.has_any("decision."):
        return
    from orgos.features.decisions import record  # here, so that a company with no decision does not load it

    if waiting := [decision for decision in record.waiting(snap) if role.id in decision.askers]:
        how_many = text.count(len(waiting), "decision")
        lines = [f"The founder has yet to settle {how_many} of yours. Do not go ahead with:"]
        for decision in waiting[-MAX_NAMED:]:
            lines.append(f"- {decision.id}: {text.one_line(decision.question.title)}")
        yield Part(step=BootStep.WORK, text="\n".join(lines), required=True)
