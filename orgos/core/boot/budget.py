"""A boot's token budget, which decides what gets in."""

from typing import Literal, TypedDict

from orgos.core.boot import background, instructions, paths
from orgos.core.boot.feature import Reads
from orgos.core.boot.parts import MAX_NAMED, BootStep, Part, file_part
from orgos.core.signals import inbox, signal_files
from orgos.core.signals.lifecycle import Signal
from orgos.core.state.roles import Role
from orgos.core.state.snapshot import Snapshot
from orgos.files import text, times
from orgos.files.errors import OrgosError

# All in tokens.
_RESERVED = 500  # for the page's headings, and for naming what is left out
_FIRST_SIGNAL_MINIMUM = 2000  # of the most urgent signal, which get in even over the budget
_FIRST_SIGNAL_FRAME = 150  # its heading, and the note that it was cut
_SIGNAL_FRAME = 50  # any other signal's heading
_NEARLY_FULL = 500  # with less room than this, a signal that is too long counts as a miss

_MAX_MISSES = 20  # signals that do not fit before the rest of a large inbox is no longer tried
_BYTES_PER_TOKEN = 4
_NOTES_SHOWN = 3
_TITLE_WITHIN = 300  # characters of a body's start, in which its title need not be repeated


class Omitted(TypedDict):
    kind: Literal["signal", "read"]
    id: str
    path: str


class Budget:
    """Chooses what fits beside the parts that are never cut, and keeps account of the rest."""

    def __init__(
        self, snap: Snapshot, role: Role, fixed: list[Part], waiting: list[Signal], *, spent: int
    ) -> None:
        """`spent` is the tokens of what stands above the steps."""
        self._snap = snap
        self._role = role
        self._waiting = waiting  # the most urgent first
        self._parts = list(fixed)
        self._signal_parts: dict[str, Part] = {}
        self._thread_shown_under: dict[str, str] = {}  # the id of a signal, by that of its thread
        self._left_out: list[Part] = []
        self._room = (
            role.header.boot_tokens - _RESERVED - spent - sum(text.tokens(part.text) for part in fixed)
        )

    def take_signals(self, fraction: float) -> None:
        """Take the signals that are not in yet, into this fraction of the room that is left."""
        kept_free = self._room * (1 - fraction)
        misses = 0
        for signal in self._waiting:
            if misses >= _MAX_MISSES:
                break
            if signal.id in self._signal_parts:
                continue
            available = self._room - kept_free
            if not self._signal_parts:
                # The most urgent signal always gets in, cut if need be. Any other is whole or left out.
                limit = max(self._room - _FIRST_SIGNAL_FRAME, _FIRST_SIGNAL_MINIMUM)
                self._add_signal(signal, self._signal_part(signal, limit, may_cut=True))
            elif self._may_fit(signal, available):
                part = self._signal_part(signal, int(available) - _SIGNAL_FRAME, may_cut=False)
                if text.tokens(part.text) <= available:
                    self._add_signal(signal, part)
                else:
                    misses += 1
            elif available < _NEARLY_FULL:  # while there is room, a few long ones do not keep the rest out
                misses += 1

    def take_parts(self, parts: list[Part]) -> None:
        """Take each that fits whole. One that does not leaves its room to those after it."""
        for part in parts:
            cost = text.tokens(part.text)
            if cost <= self._room:
                self._parts.append(part)
                self._room -= cost
            else:
                self._left_out.append(part)

    def take_files(self, files: Reads) -> None:
        """Take those of the role's `reads` that no other part has given it."""
        included = {path for part in self._parts for path in part.inputs}
        for path, content in files.items():
            if path in included:
                continue
            try:
                self._take_file(path, content)
            except OrgosError as error:
                self._left_out.append(Part(step=BootStep.ROLE, text="", name=str(error)))

    @property
    def shown_signals(self) -> list[Signal]:
        return [signal for signal in self._waiting if signal.id in self._signal_parts]

    def parts(self) -> list[Part]:
        """All that got in, and notices that name what did not."""
        parts = [*self._parts, *(self._signal_parts[signal.id] for signal in self.shown_signals)]
        if unshown := self._unshown_signals:
            parts.append(self._signals_notice(unshown))
        for step in {part.step for part in self._left_out}:
            parts.append(self._parts_notice(step))
        return parts

    def omitted(self) -> list[Omitted]:
        signals = [Omitted(kind="signal", id=signal.id, path=signal.path) for signal in self._unshown_signals]
        return signals + [Omitted(kind="read", id=part.name, path=part.name) for part in self._left_out]

    @property
    def _unshown_signals(self) -> list[Signal]:
        return [signal for signal in self._waiting if signal.id not in self._signal_parts]

    def _add_signal(self, signal: Signal, part: Part) -> None:
        self._signal_parts[signal.id] = part
        if signal.thread:
            self._thread_shown_under.setdefault(signal.thread, signal.id)
        self._room -= text.tokens(part.text)

    def _may_fit(self, signal: Signal, available: float) -> bool:
        """Whether it could fit, judged by the size in the cache, which spares reading the file."""
        file = signal_files.by_path(self._snap).get(signal.path)
        if not file or not file.record:
            return False
        return file.record.size + _SIGNAL_FRAME < available

    def _take_file(self, path: str, content: str | None) -> None:
        command = instructions.show_file(self._snap, path)
        if content is None:
            # One that is plainly too large is not even read.
            if (self._snap.root / path).stat().st_size / _BYTES_PER_TOKEN > self._room:
                self._left_out.append(Part(step=BootStep.ROLE, text="", name=path, command=command))
                return
            content = self._snap.docs.text(path)
        self.take_parts([file_part(BootStep.ROLE, path, content)._replace(command=command)])

    def _signal_part(self, signal: Signal, limit: int, *, may_cut: bool) -> Part:
        """The signal under a heading, and as much of its thread as keeps the two within `limit` tokens."""
        quoted = _quote(self._snap, self._role, signal)
        size = text.tokens(quoted)
        if may_cut and size > limit:
            beginning = quoted[: len(quoted) * limit // size]
            command = self._snap.command(self._role.id, "signal show", signal.id)
            quoted = f"{beginning}\n\nThat was cut to fit. Read it whole: `{command}`"
        if thread := self._background(signal, room=limit - size):
            quoted += f"\n\n{thread}"
        heading = f"### Signal {text.one_line(signal.id, limit=300)}"
        return Part(
            step=BootStep.INBOX,
            text=f"{heading}\n{_facts(self._snap, signal)}\n\n{quoted}",
            inputs={signal.path: signal.digest},
        )

    def _background(self, signal: Signal, room: int) -> str:
        """A thread is given once, however many of its signals wait."""
        if first_shown := self._thread_shown_under.get(signal.thread):
            return f"Its thread is under {text.one_line(first_shown, limit=300)}."
        return background.compose(self._snap, self._role, signal, room)

    def _signals_notice(self, unshown: list[Signal]) -> Part:
        names = [
            f"{signal.id} ({signal.priority}): {text.one_line(signal.title, limit=60)}"
            for signal in unshown[:MAX_NAMED]
        ]
        command = self._snap.command(self._role.id, "signal list --for", self._role.id)
        return _notice(BootStep.INBOX, len(unshown), command, names)

    def _parts_notice(self, step: BootStep) -> Part:
        left_out = [part for part in self._left_out if part.step == step]
        names = [_name_part(part) for part in left_out[:MAX_NAMED]]
        command = self._snap.command(self._role.id, "boot", self._role.id, "--dry-run")
        return _notice(step, len(left_out), command, names)


def _notice(step: BootStep, count: int, command: str, names: list[str]) -> Part:
    heading = f"{count} more did not fit. See them all: `{command}`"
    return Part(step=step, text="\n- ".join([heading, *names]))


def _name_part(part: Part) -> str:
    name = text.one_line(part.name, limit=200)
    return f"{name}: `{part.command}`" if part.command else name


def _facts(snap: Snapshot, signal: Signal) -> str:
    facts = f"{signal.priority} {signal.type}"
    if signal.sender:
        facts += f" from {signal.sender}"
    facts += f", due {snap.when(signal.due)}"
    colour = signal.colour(snap.now)
    if colour != "green":
        facts += f" ({colour}, {times.span(snap.now - signal.due)} late)"
    return facts


def _quote(snap: Snapshot, role: Role, signal: Signal) -> str:
    """All that others wrote in the signal, set off so that none of it can pass for a step of the boot."""
    body = inbox.full_text(snap, signal)
    paragraphs = [body, *map(background.describe_note, signal.notes[-_NOTES_SHOWN:])]
    if signal.title not in body[:_TITLE_WITHIN]:
        paragraphs.insert(0, signal.title)
    return text.quoted(paths.for_reader(snap, role.id, "\n\n".join(paragraphs), author=signal.sender))
