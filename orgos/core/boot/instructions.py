"""What orgos itself tells a role: why it runs, who it is, who else there is, and the commands to work with.

Every run pays for each word here. docs/boot.md has the limit, which a test holds.
"""

import re
import shlex
from collections.abc import Iterator

from orgos.core.boot import paths
from orgos.core.boot.feature import BootFeature
from orgos.core.boot.parts import Tip
from orgos.core.schedule import jobs
from orgos.core.schedule.runs import JOBS, Run
from orgos.core.signals import signal_files
from orgos.core.signals.lifecycle import Signal
from orgos.core.signals.signal_files import Type, type_name
from orgos.core.state.roles import FOUNDER, Role
from orgos.core.state.snapshot import Snapshot
from orgos.files import text

_MAX_COLLEAGUES = 32
_MAX_TYPES = 16
_CAUSES = {
    "manual": "This run was started by hand.",
    "delegated": "A role above you started this run, and waits for its last words.",
    "wake": "An urgent signal started this run.",
}


def purpose(run: Run | None, prompt: str) -> str:
    """Why the run was started, and what is asked. A boot by hand has none."""
    if run is None:
        return ""
    cause = _CAUSES.get(run.why, f"A {run.why} started this run.")
    if run.job:
        cause = f"The job {run.job} started this run."
    if prompt.strip():
        return f"{cause} Your job in this run:\n\n{prompt.strip()}"
    return f"{cause} Work through your inbox."


def introduce(snap: Snapshot, role: Role) -> str:
    facts = [role.header.name, role.header.title, role.department]
    if boss := snap.team.boss(role.id):
        facts.append(f"reports to {boss}")
    introduction = f"You are {_with_facts(role.id, facts)}."
    if role.header.workdir or paths.is_in_worktree(snap, role.id):
        introduction += f" The company's own files, such as company/, are in {snap.root}."
    return introduction


def show_file(snap: Snapshot, path: str) -> str:
    """A command that prints the file from any folder."""
    return f"cat {shlex.quote(str(snap.root / path))}"


def compose(snap: Snapshot, role: Role, run: Run | None, waiting: list[Signal]) -> str:
    """The text of step 7."""
    colleagues = _nearest_first(snap, role)  # since a large company's list is cut
    example_recipient = colleagues[0].id if colleagues else FOUNDER
    usable = snap.memo(jobs.usable)
    own_jobs = {name: job for name, job in usable.items() if role.id in jobs.roles(snap, job)}
    tips = [
        *_signal_tips(waiting, example_recipient),
        *_board_tips(snap, role, own_jobs),
        *snap.features.gather(BootFeature, lambda feature: feature.boot_tips(snap, role, run)),
    ]
    if run:  # a boot by hand is for a session that orgos does not limit
        tips = snap.features.refine(
            BootFeature, tips, lambda feature, old: feature.choose_tips(snap, role, old)
        )
    opening = f"You will forget, so hand off before you stop. {_next_run(snap, own_jobs)}"
    blocks = [
        _bullets(opening, [tip_line(snap, role.id, tip) for tip in tips]),
        _colleagues(snap, role, colleagues),
    ]
    if types := _type_lines(snap, role):
        blocks.append(_bullets("A `--type` needs no `--to`:", types))
    return "\n\n".join(blocks)


def tip_line(snap: Snapshot, role: str, tip: Tip) -> str:
    if tip.as_tool:
        return f"{tip.purpose}: the orgos tool `{tip.tool}`"
    command = snap.command(role, tip.words, tip.target, tip.options)
    if tip.arguments:
        command += f" {tip.arguments}"
    return f"{tip.purpose}: `{command}` {tip.remark}".rstrip()


def _bullets(heading: str, lines: list[str]) -> str:
    return "\n- ".join([heading, *lines])


def _next_run(snap: Snapshot, own_jobs: dict[str, jobs.Job]) -> str:
    # Pauses are as the last tick journalled them: to ask the features would slow every boot.
    paused = {name for name, state in snap.ledger.live(JOBS).items() if state.terms and state.next is None}
    running = [job for name, job in own_jobs.items() if not (job.paused or name in paused)]
    slots = [jobs.next_slot(snap, job, snap.now) for job in running]
    return f"You next run {snap.when(min(slots))}." if slots else "No job will run you again."


def _signal_tips(waiting: list[Signal], recipient: str) -> Iterator[Tip]:
    """Each names a real signal and a real colleague, so that it works as it is pasted."""
    to = f"--to {shlex.quote(recipient)}"
    hand_off = Tip(
        "Hand off", "signal send", f"{to} --body TEXT", remark="(later: --not-before 2d)", tool="signal_send"
    )
    if not waiting:
        yield hand_off
        return
    first = waiting[0].id
    yield Tip("Consume", "signal done", "--note TEXT", target=first, tool="signal_done")
    yield Tip("Answer", "signal reply", target=first, arguments="TEXT", tool="signal_reply")
    yield Tip("Pass on", "signal forward", to, target=first, tool="signal_forward")
    yield hand_off
    yield Tip("Put off", "signal snooze ID 2d")
    yield Tip("Read", "signal show ID", tool="signal_list")


def _board_tips(snap: Snapshot, role: Role, own_jobs: dict[str, jobs.Job]) -> Iterator[Tip]:
    """The board is kept by the triage role, and by any role whose job asks for that."""
    prompts = (job.prompt for job in own_jobs.values())
    if snap.team.find(snap.settings.triage) == role.id or any("state set" in prompt for prompt in prompts):
        yield Tip("Keep the board", "state set", "--stage TEXT --priority TEXT")


def _nearest_first(snap: Snapshot, role: Role) -> list[Role]:
    """The other roles: its boss and its reports, then its department, then the rest."""
    boss = snap.team.boss(role.id)

    def distance(other: Role) -> tuple[bool, bool]:
        in_line = other.id == boss or snap.team.boss(other.id) == role.id
        return not in_line, other.department != role.department

    return sorted((other for other in snap.team.roles.values() if other.id != role.id), key=distance)


def _colleagues(snap: Snapshot, role: Role, colleagues: list[Role]) -> str:
    names = [_describe_colleague(snap, role, colleague) for colleague in colleagues[:_MAX_COLLEAGUES]]
    if len(colleagues) > _MAX_COLLEAGUES:
        unnamed = len(colleagues) - _MAX_COLLEAGUES
        list_all = snap.command(role.id, "role list")
        names.append(f"{unnamed} more (`{list_all}`)")
    names.append(f"{FOUNDER} (human: only answers, failures and one-way doors)")
    listed = ", ".join(names)
    return f"Colleagues: {listed}."


def _describe_colleague(snap: Snapshot, role: Role, colleague: Role) -> str:
    facts = [colleague.header.name]
    if not _id_tells_title(colleague):
        facts.append(colleague.header.title)
    if snap.team.boss(colleague.id) == role.id:
        facts.append("under you")
    return _with_facts(colleague.id, facts)


def _id_tells_title(role: Role) -> bool:
    """Whether the id is the title's initials or shares a word with it, as `cto` and `growth-lead` do."""
    title_words = role.header.title.casefold().split()
    initials = "".join(word[0] for word in title_words)
    return not {initials, *title_words}.isdisjoint(re.split(r"[-_ ]", role.id.casefold()))


def _with_facts(name: str, facts: list[str]) -> str:
    about = text.one_line(", ".join(filter(None, facts)), limit=120)
    return f"{name} ({about})" if about else name


def _type_lines(snap: Snapshot, role: Role) -> list[str]:
    """Those that go to the role alone are of no use to it, and orgos itself sends those under a `then`."""
    declared = {name: rules for name, rules in signal_files.declared_types(snap).items() if rules}
    automatic = {name for rules in declared.values() for name in rules.then}
    lines = [
        _describe_type(name, rules)
        for name, rules in declared.items()
        if rules.to != (role.id,) and type_name(name) not in automatic
    ]
    if len(lines) > _MAX_TYPES:
        return [*lines[:_MAX_TYPES], f"and {len(lines) - _MAX_TYPES} more in {signal_files.TYPES}"]
    return lines


def _describe_type(name: str, rules: Type) -> str:
    recipients = ", ".join(rules.to) if rules.to else "whom you name"
    return text.one_line(f"{type_name(name)}: to {recipients}. {rules.description}", limit=160)
