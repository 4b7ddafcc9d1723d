"""A receipt in words, and its files as a diff."""

import difflib
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from orgos.core.boot.feature import BootFeature
from orgos.core.runner import logs, secrets
from orgos.core.schedule.events import RunStarted
from orgos.core.signals import inbox
from orgos.core.signals.events import SignalForwarded, SignalReopened, SignalSnoozed
from orgos.core.state.snapshot import Snapshot
from orgos.features.decisions.record import Decision
from orgos.features.receipts.changes import Change
from orgos.features.receipts.receipt import CommitJson, MoveJson, Receipt
from orgos.features.receipts.store import Store, Version
from orgos.features.receipts.trail import Trail
from orgos.features.tasks.events import TaskAdded, TaskRemoved
from orgos.files import text

SHORT_COMMIT = 10  # characters of its id
_MAX_UNCHANGED = 10  # of the paths that were not copied, and are not known to have changed
_PATH_LIMIT = 500
_DIFF_LINES = 20_000  # comparing more than this can take minutes


class Line(NamedTuple):
    """One entry of a receipt, with what it is about, if that can be opened."""

    words: str
    path: str = ""
    signal: str = ""
    task: str = ""
    run: str = ""


def describe(snap: Snapshot, receipt: Receipt) -> str:
    titled = sections(snap, receipt).items()
    paragraphs = [section(title, (line.words for line in lines)) for title, lines in titled]
    return "\n".join([*paragraphs, *remarks(snap, receipt)])


def sections(snap: Snapshot, receipt: Receipt) -> dict[str, list[Line]]:
    """By title, without those that are empty."""
    titled = _changes(snap, receipt) | {"Not copied": list(map(Line, _unseen_lines(receipt)))}
    return {title: lines for title, lines in titled.items() if lines}


def remarks(snap: Snapshot, receipt: Receipt) -> list[str]:
    """The sentences that follow the sections."""
    sentences = list(receipt.gaps)
    uncopied_changed = any(each["change"] for each in receipt.unseen)
    if not sentences and not uncopied_changed and not any(_changes(snap, receipt).values()):
        sentences.append("No change was seen to any file, signal, task or decision.")
    return sentences + [f"The founder undid it on {snap.when(undo.at)}." for undo in receipt.undos[-1:]]


def _changes(snap: Snapshot, receipt: Receipt) -> dict[str, list[Line]]:
    trail = receipt.trail
    titled: dict[str, Iterable[Line]] = {
        "Files": (Line(_file_line(change), path=change.path) for change in receipt.files),
        "Commits that appeared": (Line(_commit_line(commit)) for commit in receipt.commits),
        "Branches that moved": (
            Line(f"{move['branch']}: {move_in_words(move)}") for move in receipt.branches
        ),
        "Signals consumed": _signal_lines(snap, trail.consumed),
        "Signals sent": _signal_lines(snap, trail.sent),
        "Signals forwarded": _signal_lines(snap, (event.signal for event in trail.own(SignalForwarded))),
        "Signals snoozed": _signal_lines(snap, (event.signal for event in trail.own(SignalSnoozed))),
        "Signals reopened": _signal_lines(snap, (event.signal for event in trail.own(SignalReopened))),
        "Tasks": (Line(f"{task}: {_task_story(trail, task)}", task=task) for task in trail.tasks),
        "Decisions asked": map(_decision_line, receipt.decisions),
        "Calls that the gate held": map(_decision_line, receipt.held),
        "Calls let through on an approval": map(_decision_line, receipt.passed),
        "Runs that it started, each with its own receipt": (
            Line(event.run, run=event.run) for event in trail.own(RunStarted)
        ),
    }
    return {title: list(lines) for title, lines in titled.items()}


def section(title: str, lines: Iterable[str]) -> str:
    """Empty where there are no lines. A file's name may hold a line break, and must not pass for two entries."""
    entries = [f"  {text.one_line(line, limit=_PATH_LIMIT)}" for line in lines]
    return "\n".join([f"{title}:", *entries]) if entries else ""


def diff(snap: Snapshot, receipt: Receipt) -> str:
    """In the unified form. Roles may read it, so it has no secret of the environment and no sealed text."""
    features = snap.features.applicable(BootFeature)
    private = tuple(folder for feature in features for folder in feature.private_folders())
    versions = [version for change in receipt.files for version in (change.before, change.after) if version]
    contents = Store(snap.clone.own).read(version.blob for version in versions)
    parts = []
    for change in receipt.files:
        name = text.one_line(change.path, limit=_PATH_LIMIT)
        old_name = f"a/{name}" if change.before else "/dev/null"
        new_name = f"b/{name}" if change.after else "/dev/null"
        hunks = "(Its text is private.)\n" if change.path.startswith(private) else _hunks(change, contents)
        parts.append(f"--- {old_name}\n+++ {new_name}\n{hunks}")
    secrets.keep_out_of_logs(snap)
    return logs.redacted("".join(parts))


def _hunks(change: Change, contents: dict[str, bytes]) -> str:
    old = _content(change.before, contents)
    new = _content(change.after, contents)
    if old is None or new is None:
        return "(Its copies are no longer kept.)\n"
    if old == new:
        return "(Only its mode changed.)\n" if change.kind == "changed" else "(It is empty.)\n"
    if b"\0" in old + new or max(old.count(b"\n"), new.count(b"\n")) > _DIFF_LINES:
        return f"(It is binary or too long to compare: {len(old):,} bytes before, and {len(new):,} after.)\n"
    lines = list(difflib.unified_diff(_lines(old), _lines(new)))
    return "".join(map(_ended, lines[2:]))  # the first two name the files


def _content(version: Version | None, contents: dict[str, bytes]) -> bytes | None:
    return contents.get(version.blob) if version else b""


def _lines(content: bytes) -> list[str]:
    return [line.decode(errors="replace") for line in content.splitlines(keepends=True)]


def _ended(line: str) -> str:
    return line if line.endswith("\n") else f"{line}\n\\ No newline at end of file\n"


def _file_line(change: Change) -> str:
    line = f"{change.kind} {change.path}"
    return f"{line} ({change.doubt})" if change.doubt else line


def _commit_line(commit: CommitJson) -> str:
    place = "" if commit["repository"] == "." else f" in {commit['repository']}"
    return f"{commit['id'][:SHORT_COMMIT]}{place}: {commit['subject']} ({', '.join(commit['files'])})"


def move_in_words(move: MoveJson) -> str:
    """It names the old commit, which is all that it takes to put the branch back."""
    place = "" if move["repository"] == "." else f" in {move['repository']}"
    before = move["before"][:SHORT_COMMIT]
    if move["after"] is None:
        return f"deleted at {before}{place}"
    return f"moved from {before} to {move['after'][:SHORT_COMMIT]}{place}"


def _signal_lines(snap: Snapshot, ids: Iterable[str]) -> Iterator[Line]:
    for signal_id in dict.fromkeys(ids):
        if signal := inbox.get(snap, signal_id):
            yield Line(f"{signal.id}, to {', '.join(signal.to)}: {signal.title}", signal=signal.id)


def _decision_line(decision: Decision) -> Line:
    return Line(f"{decision.id} ({decision.state}): {decision.question.title}")


def _task_story(trail: Trail, task: str) -> str:
    """Such as `new → in_progress → done`."""
    story: list[str] = []
    for step in trail.task_steps:
        if step.task != task:
            continue
        if isinstance(step, TaskRemoved):
            story.append("removed")
        elif isinstance(step, TaskAdded):
            story.append(f"added as {step.status}")
        elif step.status:
            if not story:
                story.append(step.previous or "")
            story.append(step.status)
    return " → ".join(story) or "edited"


def _unseen_lines(receipt: Receipt) -> list[str]:
    changed = [
        f"{each['change']} {each['path']} ({each['why']})" for each in receipt.unseen if each["change"]
    ]
    others = [f"{each['path']} ({each['why']})" for each in receipt.unseen if not each["change"]]
    rest = len(others) - _MAX_UNCHANGED
    if rest > 0:
        others[_MAX_UNCHANGED:] = [f"and {rest} more, which --json lists"]
    return [*changed, *others]
