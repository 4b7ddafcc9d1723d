"""One run: its log, its receipt with the diff, and what an undo would do."""

from typing import NamedTuple

from markupsafe import Markup

from orgos.core.runner import logs
from orgos.core.schedule import runs
from orgos.core.schedule.runs import Run
from orgos.core.state.snapshot import Snapshot
from orgos.features.receipts import receipt, showing, undo
from orgos.features.receipts.undo import UndoJson
from orgos.files import text
from orgos.web import markdown, seen
from orgos.web.address import link
from orgos.web.showable import Showable

_LONGEST_SHOWN = 200_000  # characters of a log or a diff
_LINES_A_SECTION = 100


class Excerpt(NamedTuple):
    text: str
    is_cut: bool


class ReceiptLine(NamedTuple):
    words: str
    href: str = ""


class UndoOffer(NamedTuple):
    """What an undo would do, and the files for which the founder can choose otherwise."""

    plan: UndoJson
    keepable: set[str]
    restorable: set[str]


class Detail(NamedTuple):
    run: Run
    log: Excerpt | None
    seen: object  # what a retry must find unchanged
    sections: dict[str, list[ReceiptLine]] = {}
    remarks: tuple[str, ...] = ()
    diff: Markup | None = None
    is_diff_cut: bool = False
    undo: UndoOffer | None = None  # where the founder has asked what it would do


def gather(snap: Snapshot, run: Run, *, with_undo: bool) -> Detail:
    detail = Detail(run=run, log=_log(snap, run), seen=seen.of_run(snap, run))
    if not run.outcome:
        return detail  # its files are compared only at its end
    made = receipt.of_run(snap, run)
    diff = text.printable(showing.diff(snap, made))
    files = Showable(snap.root)
    return detail._replace(
        sections={title: _linked(files, lines) for title, lines in showing.sections(snap, made).items()},
        remarks=tuple(showing.remarks(snap, made)),
        diff=markdown.render_code(diff[:_LONGEST_SHOWN], language="diff") if diff else None,
        is_diff_cut=len(diff) > _LONGEST_SHOWN,
        undo=_undo_offer(snap, made) if with_undo else None,
    )


def _undo_offer(snap: Snapshot, made: receipt.Receipt) -> UndoOffer:
    plan = undo.preview(snap, made.run.id)
    changed = {change.path for change in made.files}
    undone = {entry["what"] for entry in plan["undone"]}
    kept = {entry["what"] for entry in plan["kept"]}
    # Naming a file restores one that is doubtful or was spared before, but never one that has changed since.
    if_named = undo.preview(snap, made.run.id, files=changed & kept)
    return UndoOffer(
        plan=plan,
        keepable=changed & undone,
        restorable=kept & {entry["what"] for entry in if_named["undone"]},
    )


def _log(snap: Snapshot, run: Run) -> Excerpt | None:
    log = logs.read_log(runs.folder(snap.clone.own, run.id))
    if log is None:
        return None
    ending = logs.redacted(log)[-_LONGEST_SHOWN:]
    return Excerpt(text=text.printable(ending), is_cut=len(log) > _LONGEST_SHOWN)


def _linked(files: Showable, lines: list[showing.Line]) -> list[ReceiptLine]:
    shown = [ReceiptLine(line.words, _href(files, line)) for line in lines[:_LINES_A_SECTION]]
    if len(lines) > _LINES_A_SECTION:
        shown.append(ReceiptLine(f"and {len(lines) - _LINES_A_SECTION} more, which `orgos runs show` lists"))
    return shown


def _href(files: Showable, line: showing.Line) -> str:
    if line.path and files.true_path(line.path):
        return link("/file", path=line.path)
    if line.signal:
        return link("/signals", id=line.signal)
    if line.task:
        return link("/board", task=line.task)
    return link("/runs", run=line.run) if line.run else ""
