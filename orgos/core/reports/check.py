"""Every problem in a company's files, at once."""

from collections import Counter
from collections.abc import Iterator

from orgos.core.boot import reads, steps, templates
from orgos.core.reports import board, page
from orgos.core.reports.feature import ReportFeature
from orgos.core.runner import launch
from orgos.core.schedule import jobs
from orgos.core.signals import inbox, resolve, signal_files
from orgos.core.signals.reconcile import Reconciliation
from orgos.core.state import alerts, settings
from orgos.core.state.snapshot import JOURNAL, Snapshot
from orgos.files import blocks, documents, text, times
from orgos.files.errors import OrgosError, Problem
from orgos.files.ledger import SKEW


def problems(snap: Snapshot) -> list[Problem]:
    """Errors first. Get it with `snap.memo(problems)`."""
    found = [*snap.settings_file.problems, *_settings(snap), *_sources(snap), *_roles(snap), *_types(snap)]
    found += [*_signals(snap), *jobs.problems(snap), *feature_problems(snap), *_journal(snap)]
    found += templates.problems(snap, "boot.md.j2", title="", role="", steps=[steps.Step(1, "", "")])
    found += templates.problems(snap, page.TEMPLATE, title="", summary="", sections=[page.Section("", [""])])
    return sorted(set(found), key=lambda p: (p.severity, p.path, p.line or 0, p.message))


def feature_problems(snap: Snapshot) -> list[Problem]:
    return snap.features.gather(ReportFeature, lambda feature: feature.problems(snap))


def _settings(snap: Snapshot) -> Iterator[Problem]:
    lines = snap.settings.lines
    yield from _recipients(snap, "triage", (snap.settings.triage,), settings.PATH, lines.get("triage"))
    for name, path in snap.vaults.items():
        if not path.is_dir():
            yield Problem(
                settings.PATH, lines.get("vaults"), "warning", f"the vault '{name}' is not a folder here."
            )


def _sources(snap: Snapshot) -> Iterator[Problem]:
    context = [path for path, _ in documents.listing(snap.root, steps.CONTEXT, deep=True)]
    for path in (*steps.REQUIRED, *context):
        try:
            content = (
                steps.required(snap, path)[0] if path in steps.REQUIRED else snap.docs.text(path, text.MIB)
            )
            if path == board.PATH:
                for name in ("pending", "focus"):
                    blocks.get(content, name, path)
                if (length := len(content.splitlines())) > board.LINES:
                    yield Problem(
                        path, None, "warning", f"has {length} lines, and every boot reads it. Cut it to 50."
                    )
        except OrgosError as error:
            yield error.problem


def _roles(snap: Snapshot) -> Iterator[Problem]:
    yield from snap.team.problems()
    if not snap.team.roles:
        yield Problem("roles", None, "error", "there is no role. Write one, such as roles/cto.md.")
    scheduled = {role for job in snap.memo(jobs.usable).values() for role in jobs.roles(snap, job)}
    for role in snap.team.roles.values():
        try:
            if not role.error:
                steps.required(snap, role.path, below_header=True)
            if snap.configured and (role.header.runner or (role.id in scheduled and snap.settings.runners)):
                launch.find_runner(snap, role)
        except OrgosError as error:
            yield error.problem
        if role.header.reads:
            yield from reads.expand(
                snap, role.header.reads, role.path, role.header.lines.get("reads")
            ).problems
    if scheduled and snap.configured and not snap.settings.runners:
        message = "jobs run roles, and no runner can start them. Add one, such as 'runners: {default: {kind: claude}}'."
        yield Problem(settings.PATH, None, "warning", message)


def _types(snap: Snapshot) -> Iterator[Problem]:
    yield from signal_files.types(snap).problems
    path, types = signal_files.TYPES, signal_files.types(snap).record
    if (
        types
        and signal_files.types(snap).digest
        and not types.types
        and ":" in _uncommented(snap, path).replace("types:", "")
    ):
        yield Problem(path, None, "error", "declares nothing. Put the types under a line 'types:', indented.")
    for name, rules in (types.types if types else {}).items():
        if rules:
            yield from _recipients(snap, f"{name}: to", rules.to, path, rules.lines.get("to"))
            yield from _recipients(
                snap, f"{name}: escalate_to", rules.escalate_to, path, rules.lines.get("escalate_to")
            )
            yield from _routed(snap, f"{name}: then", rules.then, path, rules.lines.get("then"))
    for name, job in snap.memo(jobs.usable).items():
        yield from _routed(snap, f"{name}: emits", job.emits, jobs.PATH, job.lines.get("emits"))


def _uncommented(snap: Snapshot, path: str) -> str:
    return "".join(line.partition("#")[0] for line in snap.docs.text(path).lower().splitlines())


def _recipients(
    snap: Snapshot, where: str, names: tuple[str, ...], path: str, line: int | None
) -> Iterator[Problem]:
    try:
        snap.team.recipients(filter(None, names))
    except OrgosError as error:
        yield Problem(path, line, "error", f"{where}: {error}")


def _routed(
    snap: Snapshot, where: str, kinds: tuple[str, ...], path: str, line: int | None
) -> Iterator[Problem]:
    for kind in kinds:
        rules = resolve.type_rules(snap, kind)
        if rules and not rules.to and snap.configured and not snap.settings.triage:
            remedy = f"Give it a 'to' in {signal_files.TYPES}."
            yield Problem(
                path, line, "error", f"{where}: '{kind}' has no recipient, so the founder gets it. {remedy}"
            )
        elif near := resolve.mistyped(snap, kind):
            yield Problem(path, line, "warning", f"{where}: '{kind}' is not declared. Did you mean '{near}'?")


def _signals(snap: Snapshot) -> Iterator[Problem]:
    yield from (problem for file in signal_files.by_path(snap).values() for problem in file.problems)
    yield from snap.memo(Reconciliation).unreadable.values()
    pending = inbox.pending(snap)
    keys = Counter(signal.key for signal in pending)
    typos = {kind: resolve.mistyped(snap, kind) for kind in {signal.type for signal in pending}}
    for signal in pending:
        if signal.key and keys[signal.key] > 1:
            yield Problem(
                signal.path,
                None,
                "warning",
                f"another open signal has the key '{signal.key}'. Both are delivered.",
            )
        if signal.created > snap.now + times.DAY:
            message = f"is dated {snap.when(signal.created)}, and its SLA counts from then. Mend 'created'."
            yield Problem(signal.path, None, "warning", message)
        if near := typos.get(signal.type):
            yield Problem(
                signal.path,
                None,
                "warning",
                f"the type '{signal.type}' is not declared. Did you mean '{near}'?",
            )


def _journal(snap: Snapshot) -> Iterator[Problem]:
    yield from snap.journal.problems()
    if ahead := snap.journal.untyped_count("at > ?", snap.now + SKEW):
        message = f"{text.count(ahead, 'event')} dated in the future, which no job or boot counts. Check the clocks."
        yield Problem(JOURNAL, None, "warning", message)
    if malformed := sorted(snap.ledger.malformed):
        message = f"the events {', '.join(malformed[:5])} lack fields that their kind needs, and are skipped."
        yield Problem(JOURNAL, None, "warning", message)
    if snap.rewound:
        yield Problem(JOURNAL, None, "warning", alerts.REWOUND)
