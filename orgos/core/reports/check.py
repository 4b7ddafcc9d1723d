"""Every problem in a company's files, at once."""

from collections import Counter
from collections.abc import Iterator

from orgos.core.boot import reads, steps, templates
from orgos.core.reports import board, page, role_lines, strays
from orgos.core.reports.feature import ReportFeature
from orgos.core.runner import runners
from orgos.core.schedule import jobs, runs
from orgos.core.signals import inbox, resolve, signal_files
from orgos.core.signals.reconcile import Reconciliation
from orgos.core.state import alerts, settings
from orgos.core.state.roles import Role
from orgos.core.state.snapshot import JOURNAL, Snapshot
from orgos.files import blocks, text, times
from orgos.files.errors import OrgosError, Problem
from orgos.files.ledger import SKEW
from orgos.files.queries import Where


def thorough(snap: Snapshot) -> list[Problem]:
    """`problems`, with those of old runs' lines, which nothing else has need to read."""
    runs.note_malformed_lines(snap)
    return problems(snap)


def problems(snap: Snapshot) -> list[Problem]:
    """Every problem, errors first. Get it with `snap.memo(problems)`."""
    everything = {*_signal_warnings(snap), *strays.problems(snap), *snap.memo(_main_problems)}
    return sorted(everything, key=_sort_key)


def errors(snap: Snapshot) -> list[Problem]:
    """Only the errors, which spares the slowest checks, since those give nothing but warnings."""
    found = (problem for problem in snap.memo(_main_problems) if problem.severity == "error")
    return sorted(found, key=_sort_key)


def _main_problems(snap: Snapshot) -> set[Problem]:
    # A set, since several checks can meet the same one, as each role does a broken runner.
    return {
        *_setting_problems(snap),
        *_source_problems(snap),
        *_team_problems(snap),
        *_type_problems(snap),
        *_signal_problems(snap),
        *_job_problems(snap),
        *feature_problems(snap),
        *_journal_problems(snap),  # after the others, whose reading is what finds the malformed events
        *_template_problems(snap),
    }


def feature_problems(snap: Snapshot) -> list[Problem]:
    return snap.features.gather(ReportFeature, lambda feature: feature.problems(snap))


def _sort_key(problem: Problem) -> tuple[str, str, int, str]:
    # "error" sorts before "warning".
    return problem.severity, problem.path, problem.line or 0, problem.message


def _setting_problems(snap: Snapshot) -> Iterator[Problem]:
    yield from snap.settings_file.problems
    lines = snap.settings.lines
    yield from _recipient_problems(
        snap, "triage", (snap.settings.triage,), settings.PATH, lines.get("triage")
    )
    if snap.configured and not snap.settings.timezone and (doubt := times.local_zone_doubt()):
        yield Problem(
            settings.PATH, None, "warning", f"{doubt} Add yours, such as 'timezone: Europe/Berlin'."
        )
    for name, folder in snap.vaults.items():
        if not folder.is_dir():
            message = f"the vault '{name}' is not a folder here."
            yield Problem(settings.PATH, lines.get("vaults"), "warning", message)


def _source_problems(snap: Snapshot) -> Iterator[Problem]:
    """What is wrong with the files that every boot reads."""
    for path in (*steps.REQUIRED, *steps.optional_context(snap)):
        try:
            if path == board.PATH:
                yield from _board_problems(snap)
            elif path in steps.REQUIRED:
                steps.required_text(snap, path)
            else:
                snap.docs.text(path, text.MIB)
        except OrgosError as error:
            yield error.problem


def _board_problems(snap: Snapshot) -> Iterator[Problem]:
    _, content = steps.required_text(snap, board.PATH)
    for name in (board.PENDING_BLOCK, board.FOCUS_BLOCK):
        blocks.get(content, name, board.PATH)  # raises if its markers are broken
    length = len(content.splitlines())
    if length > board.LINES:
        message = f"has {length} lines, and every boot reads it. Cut it to {board.LINES}."
        yield Problem(board.PATH, None, "warning", message)


def _team_problems(snap: Snapshot) -> Iterator[Problem]:
    yield from snap.team.problems()
    if not snap.team.roles:
        yield Problem("roles", None, "error", "there is no role. Write one, such as roles/cto.md.")
    scheduled = {role for job in snap.memo(jobs.usable).values() for role in jobs.roles(snap, job)}
    for role in snap.team.roles.values():
        yield from _role_problems(snap, role, is_scheduled=role.id in scheduled)
    if scheduled and snap.configured and not snap.settings.runners:
        example = "runners: {default: {kind: claude}}"
        message = f"jobs run roles, and no runner can start them. Add one, such as '{example}'."
        yield Problem(settings.PATH, None, "warning", message)


def _role_problems(snap: Snapshot, role: Role, *, is_scheduled: bool) -> Iterator[Problem]:
    # A company with no runner at all is told so once, and not for each role.
    needs_runner = role.header.runner or (is_scheduled and snap.settings.runners)
    try:
        if not role.error:
            content, _ = steps.required_text(snap, role.path, below_header=True)
            yield from role_lines.problems(snap, role, content)
        if snap.configured and needs_runner:
            runners.find_runner(snap, role)
    except OrgosError as error:
        yield error.problem
    yield from reads.for_role(snap, role).problems


def _type_problems(snap: Snapshot) -> Iterator[Problem]:
    path = signal_files.TYPES
    file = signal_files.types(snap)
    yield from file.problems
    if file.record is None:
        return
    if file.digest and not file.record.types and _has_keys_besides_types(snap.docs.text(path)):
        yield Problem(path, None, "error", "declares nothing. Put the types under a line 'types:', indented.")
    for name, rules in file.record.types.items():
        if rules:
            lines = rules.lines
            yield from _recipient_problems(snap, f"{name}: to", rules.to, path, lines.get("to"))
            yield from _recipient_problems(
                snap, f"{name}: escalate_to", rules.escalate_to, path, lines.get("escalate_to")
            )
            yield from _follow_up_problems(snap, f"{name}: then", rules.then, path, lines.get("then"))


def _has_keys_besides_types(content: str) -> bool:
    uncommented = "".join(line.partition("#")[0] for line in content.lower().splitlines())
    return ":" in uncommented.replace("types:", "")


def _job_problems(snap: Snapshot) -> Iterator[Problem]:
    yield from jobs.problems(snap)
    for name, job in snap.memo(jobs.usable).items():
        yield from _follow_up_problems(snap, f"{name}: emits", job.emits, jobs.PATH, job.lines.get("emits"))


def _recipient_problems(
    snap: Snapshot, key: str, names: tuple[str, ...], path: str, line: int | None
) -> Iterator[Problem]:
    try:
        snap.team.recipients(filter(None, names))
    except OrgosError as error:
        yield Problem(path, line, "error", f"{key}: {error}")


def _follow_up_problems(
    snap: Snapshot, key: str, signal_types: tuple[str, ...], path: str, line: int | None
) -> Iterator[Problem]:
    """A signal that a rule sends names no recipient, so its type must have one."""
    for name in signal_types:
        rules = resolve.type_rules(snap, name)
        if rules and not rules.to and snap.configured and not snap.settings.triage:
            remedy = f"Give it a 'to' in {signal_files.TYPES}."
            message = f"{key}: '{name}' has no recipient, so the founder gets it. {remedy}"
            yield Problem(path, line, "error", message)
        elif near := resolve.mistyped(snap, name):
            yield Problem(path, line, "warning", f"{key}: '{name}' is not declared. Did you mean '{near}'?")


def _signal_problems(snap: Snapshot) -> Iterator[Problem]:
    for file in signal_files.by_path(snap).values():
        yield from file.problems
    yield from snap.memo(Reconciliation).unreadable.values()


def _signal_warnings(snap: Snapshot) -> Iterator[Problem]:
    pending = inbox.pending(snap)
    key_counts = Counter(signal.key for signal in pending)
    # Once for each type, since there may be thousands of signals.
    typos = {name: resolve.mistyped(snap, name) for name in {signal.type for signal in pending}}
    for signal in pending:
        if signal.key and key_counts[signal.key] > 1:
            message = f"another open signal has the key '{signal.key}'. Both are delivered."
            yield Problem(signal.path, None, "warning", message)
        if signal.created > snap.now + times.DAY:
            message = f"is dated {snap.when(signal.created)}, and its SLA counts from then. Mend 'created'."
            yield Problem(signal.path, None, "warning", message)
        if near := typos[signal.type]:
            message = f"the type '{signal.type}' is not declared. Did you mean '{near}'?"
            yield Problem(signal.path, None, "warning", message)


def _journal_problems(snap: Snapshot) -> Iterator[Problem]:
    yield from snap.journal.problems()
    if ahead := snap.journal.count(where=Where(later_than=snap.now + SKEW)):
        events = text.count(ahead, "event")
        message = (
            f"{events} dated in the future, which count as no boot and repeat no slot. Check the clocks."
        )
        yield Problem(JOURNAL, None, "warning", message)
    yield from snap.journal.malformed_lines()
    if snap.rewound:
        yield Problem(JOURNAL, None, "warning", alerts.REWOUND)


def _template_problems(snap: Snapshot) -> Iterator[Problem]:
    yield from templates.problems(
        snap, steps.TEMPLATE, title="", role="", purpose="", steps=steps.empty_steps()
    )
    section = page.Section(title="", entries=[""])
    yield from templates.problems(snap, page.TEMPLATE, title="", summary="", sections=[section])
