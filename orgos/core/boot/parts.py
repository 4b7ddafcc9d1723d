"""The parts of a boot, and the token budget that decides which of them get in."""

from enum import IntEnum
from typing import NamedTuple

from orgos.core.boot import instructions
from orgos.core.signals import inbox, signal_files
from orgos.core.signals.lifecycle import Signal
from orgos.core.state.roles import Role
from orgos.core.state.snapshot import Snapshot
from orgos.files import text, times
from orgos.files.errors import OrgosError

MAX_NAMED = 5  # of what is left out
_NOTICES = 400  # tokens kept for headings, and for naming what is left out
_LONGEST = 2000  # tokens of the most urgent signal that get in even over the budget


class BootStep(IntEnum):
    BOARD = 1
    ROLE = 2
    PROTOCOL = 3
    CONTEXT = 4
    INBOX = 5
    EXPIRED = 6
    WORK = 7


class Part(NamedTuple):
    """Text for one step. Unless it is `required` it gets in only if it fits, and is otherwise named."""

    step: BootStep
    text: str
    name: str = ""
    command: str = ""  # that shows it
    required: bool = False
    inputs: dict[str, str] = {}  # for the receipt: the digest of each file that it comes from


def file_part(step: BootStep, path: str, content: str) -> Part:
    return Part(
        step,
        f"### {text.one_line(path, 300)}\n\n{content.strip()}",
        path,
        inputs={path: text.digest(content)},
    )


class Budget:
    """Chooses what fits beside the parts that are never cut, and keeps account of the rest."""

    def __init__(self, snap: Snapshot, role: Role, parts: list[Part]) -> None:
        self._snap, self._role, self._parts = snap, role, parts
        self.room = role.header.boot_tokens - _NOTICES - sum(text.tokens(part.text) for part in parts)
        self.signals: dict[str, Part] = {}
        self.omitted: list[dict[str, str]] = []
        self._left: list[Part] = []

    def take_signals(self, waiting: list[Signal], share: float) -> None:
        floor, misses = self.room * (1 - share), 0
        for signal in waiting:
            if misses >= 20:
                break
            if signal.id in self.signals:
                continue
            file = signal_files.by_path(self._snap).get(signal.path)
            if not self.signals:
                part = self._signal(signal, max(self.room - 150, _LONGEST))
            elif file and file.record and file.record.size + 50 < self.room - floor:
                part = self._signal(signal, self.room)
            else:
                misses += self.room - floor < 500  # a few long ones do not keep the rest out
                continue
            if not self.signals or text.tokens(part.text) <= self.room - floor:
                self.signals[signal.id] = part
                self.room -= text.tokens(part.text)
            else:
                misses += 1

    def take_parts(self, parts: list[Part]) -> None:
        for part in parts:
            if text.tokens(part.text) <= self.room:
                self._parts.append(part)
                self.room -= text.tokens(part.text)
            else:
                self._left.append(part)

    def take_files(self, files: dict[str, str | None]) -> None:
        given = {path for part in self._parts for path in part.inputs}
        for path, content in files.items():
            if path in given:
                continue
            file, command = self._snap.root / path, instructions.show_file(self._snap, path)
            try:
                if content is None and file.stat().st_size / 4 > self.room:
                    self._left.append(Part(BootStep.ROLE, "", path, command))
                else:
                    part = file_part(
                        BootStep.ROLE, path, self._snap.docs.text(path) if content is None else content
                    )
                    self.take_parts([part._replace(command=command)])
            except OrgosError as error:
                self._left.append(Part(BootStep.ROLE, "", str(error)))

    def finish(self, shown: list[Signal], unshown: list[Signal]) -> list[Part]:
        parts = [*self._parts, *(self.signals[signal.id] for signal in shown)]
        self.omitted += [{"kind": "signal", "id": signal.id, "path": signal.path} for signal in unshown]
        self.omitted += [{"kind": "read", "id": part.name, "path": part.name} for part in self._left]
        if unshown:
            named = "".join(
                f"\n- {s.id} ({s.priority}): {text.one_line(s.title, 60)}" for s in unshown[:MAX_NAMED]
            )
            command = self._snap.command(self._role.id, "signal list --for", self._role.id)
            parts.append(
                Part(BootStep.INBOX, f"{len(unshown)} more did not fit. See them all: `{command}`{named}")
            )
        for step in {part.step for part in self._left}:
            left = [part for part in self._left if part.step == step]
            named = "".join(
                f"\n- {text.one_line(p.name, 200)}{p.command and f': `{p.command}`'}"
                for p in left[:MAX_NAMED]
            )
            command = self._snap.command(self._role.id, "boot", self._role.id, "--dry-run")
            parts.append(Part(step, f"{len(left)} more did not fit. See them all: `{command}`{named}"))
        return parts

    def _signal(self, signal: Signal, limit: int) -> Part:
        snap, colour = self._snap, signal.colour(self._snap.now)
        late = "" if colour == "green" else f" ({colour}, {times.span(snap.now - signal.due)} late)"
        sender = f" from {signal.sender}" if signal.sender else ""
        facts = f"{signal.priority} {signal.type}{sender}, due {snap.when(signal.due)}{late}"
        notes = [f"{note.actor}, {note.what}{note.text and ': '}{note.text}" for note in signal.notes[-3:]]
        body = inbox.full_text(snap, signal)
        title = [] if signal.title in body[:300] else [signal.title]
        quoted = text.quoted("\n\n".join([*title, body, *notes]))
        if text.tokens(quoted) > limit:
            rest = snap.command(self._role.id, "signal show", signal.id)
            start = quoted[: len(quoted) * limit // text.tokens(quoted)]
            quoted = f"{start}\n\nThat was cut to fit. Read it whole: `{rest}`"
        return Part(
            BootStep.INBOX,
            f"### Signal {text.one_line(signal.id, 300)}\n{facts}\n\n{quoted}",
            inputs={signal.path: signal.digest},
        )
