"""A goal or a commitment as a person writes it."""

from typing import Annotated, NamedTuple

from orgos.core.runner.evidence import Expects
from orgos.core.schedule import cron, jobs
from orgos.core.signals import signal_files
from orgos.core.state.keys import FileKind
from orgos.core.state.roles import FOUNDER, NAMES_ROLE
from orgos.core.state.snapshot import Snapshot
from orgos.features.goals import FOLDER, amounts
from orgos.features.goals.amounts import Amount
from orgos.files import text, times
from orgos.files.documents import Document
from orgos.files.errors import OrgosError, Problem
from orgos.files.records import Also, Argv, Deadline, Duration, Source, Spelled, Time

FILE_KIND = FileKind("goal", f"{FOLDER}/*.md")
COMMAND_TIMEOUT = times.MINUTE
_TITLE_LENGTH = 200
_NUMBER_KEYS = ("start", "target", "by", "measure")

_Cron = Annotated[str, Spelled(cron.parse)]
_Amount = Annotated[Amount, Spelled(amounts.parse)]


def bare_id(written: object) -> str:
    """A goal's id, which may be written as a wiki link or a file's name. Anything but text names no goal."""
    while isinstance(written, list) and len(written) == 1:
        written = written[0]  # YAML reads [[id]] as a list in a list
    if not isinstance(written, str):
        return ""
    return written.strip("[]` ").rpartition("/")[2].removesuffix(".md")


GoalId = Annotated[str, Spelled(bare_id, shaped=True)]


class Measure(NamedTuple):
    command: Argv
    cron: Annotated[_Cron, Also("every", "schedule")] = "0 7 * * *"
    timeout: Duration = COMMAND_TIMEOUT


class Header(NamedTuple):
    title: str = ""
    owner: Annotated[str, NAMES_ROLE] = FOUNDER
    parent: Annotated[str, Spelled(bare_id)] = ""
    # A number to reach has these.
    start: _Amount | None = None
    target: _Amount | None = None
    begins: Annotated[Time | None, Also("from")] = None
    by: Annotated[Deadline | None, Also("due", "deadline")] = None
    measure: Measure | None = None
    # A commitment has these.
    every: Annotated[_Cron, Also("cron")] = ""
    expects: Expects = None
    lines: dict[str, int] = {}

    def validate(self) -> None:
        if self.every or self.expects:
            self._validate_commitment()
        else:
            self._validate_number()

    def _validate_commitment(self) -> None:
        if mixed := [key for key in _NUMBER_KEYS if getattr(self, key)]:
            raise ValueError(
                f"a commitment, with 'every' or 'expects', has no '{mixed[0]}'. Make it two files."
            )
        if not self.every:
            raise ValueError("'every' is missing. Add when it is due, like: every: \"0 12 * * 3\"")
        if not self.expects or not (self.expects.files or self.expects.command):
            raise ValueError("'expects' is missing. Add its evidence, like: expects: newsletters/*.md")

    def _validate_number(self) -> None:
        if not self.target:
            raise ValueError(
                "'target' is missing. A goal has 'target' and 'by'; a commitment, 'every' and 'expects'."
            )
        if not self.by:
            raise ValueError(
                "'by' is missing. Add the day by which the target is to be met, like 2026-06-30."
            )
        start = amounts.value_in_unit(self.start, self.unit) if self.start else 0
        amounts.value_in_unit(self.target, self.unit)
        if start == self.target.value:
            raise ValueError(
                "'start' is the same as 'target', so it is unclear whether more is better. Change one."
            )

    @property
    def unit(self) -> str:
        return next((amount.unit for amount in (self.target, self.start) if amount and amount.unit), "")


class JobKeys(NamedTuple):
    goal: GoalId = ""
    lines: dict[str, int] = {}


class ScheduleKeys(NamedTuple):
    jobs: dict[str, JobKeys | None] = {}


class SignalKeys(NamedTuple):
    """Read apart from a signal's own header, so that its recipient is shown the line."""

    goal: GoalId = ""
    lines: dict[str, int] = {}


def read_folder(snap: Snapshot) -> dict[str, Document[Header]]:
    """The files by path. Get them with `snap.once(read_folder)`."""
    files = dict(snap.docs.folder(FOLDER, Header, _read, deep=False, skip="archive"))
    paths_by_id = _paths_by_id(files)
    for path in _goal_paths(files):
        counted = paths_by_id[id_of(path)]
        if path != counted:
            message = f"has the id of {counted}, and is not read. Rename one of them."
            files[path] = Document(None, (Problem(path, None, "error", message),))
    return files


def by_id(snap: Snapshot) -> dict[str, Document[Header]]:
    """The file of each goal, whether or not it can be read."""
    files = snap.once(read_folder)
    return {goal_id: files[path] for goal_id, path in _paths_by_id(files).items()}


def job_keys(snap: Snapshot) -> dict[str, JobKeys]:
    written = snap.docs.file(jobs.PATH, ScheduleKeys).record
    return {name: job for name, job in written.jobs.items() if job} if written else {}


def signal_keys(snap: Snapshot) -> dict[str, SignalKeys]:
    """Of the files in `signals/` that name a goal, by path."""
    files = snap.docs.folder(signal_files.FOLDER, SignalKeys, read_signal_keys, deep=False, skip="archive")
    return {path: file.record for path, file in files.items() if file.record and file.record.goal}


def read_signal_keys(source: Source) -> SignalKeys:
    if "goal" not in source.text.casefold():
        return SignalKeys()  # which spares nearly all of them the parser
    return source.header(SignalKeys, mail=True)


def id_of(path: str) -> str:
    return path.rpartition("/")[2].rpartition(".")[0]


def _goal_paths(files: dict[str, Document[Header]]) -> list[str]:
    """Without what else lies in the folder, such as the script of a `measure`."""
    return [path for path in files if path.lower().endswith(text.MARKDOWN)]


def _paths_by_id(files: dict[str, Document[Header]]) -> dict[str, str]:
    """Of `a.markdown` and `a.md`, it is the second that counts."""
    return {id_of(path): path for path in sorted(_goal_paths(files))}


def _read(source: Source) -> Header:
    if not source.text.strip():
        raise OrgosError("is empty. Write a 'target' and a 'by' in its header, or delete it.")
    written = source.header(Header, mail=True)
    title = written.title or source.body.strip().partition("\n")[0].strip("# ")
    return written._replace(title=text.one_line(title, _TITLE_LENGTH))
