"""What a feature can add to a role's boot."""

from __future__ import annotations

from typing import TYPE_CHECKING

from orgos.core.state.features import BaseFeature

if TYPE_CHECKING:
    from collections.abc import Iterable

    from orgos.core.boot.parts import Part, Subject, Tip
    from orgos.core.schedule.runs import Run
    from orgos.core.signals.lifecycle import Signal
    from orgos.core.state.roles import Role
    from orgos.core.state.snapshot import Snapshot

Reads = dict[str, str | None]  # by path: the text to serve, or None for the file as it is


class BootFeature(BaseFeature):
    def boot_parts(self, snap: Snapshot, role: Role, run: Run | None) -> Iterable[Part]:
        """Text for any of the seven steps. `run` is None for a boot by hand."""
        return ()

    def boot_tips(self, snap: Snapshot, role: Role, run: Run | None) -> Iterable[Tip]:
        """The commands that this role can use, a short line each. Every run pays for them."""
        return ()

    def choose_tips(self, snap: Snapshot, role: Role, tips: list[Tip]) -> list[Tip]:
        """The tips of a run's boot, less those that the role's agent could not follow."""
        return tips

    def has_worktree(self, snap: Snapshot, role: Role) -> bool:
        """Whether the role's runs work in a checkout of their own, which has only what is committed."""
        return False

    def signal_subject(self, snap: Snapshot, signal: Signal) -> Iterable[Subject]:
        """What the first signal of a thread is about, going by its `cause`. It comes with every later turn too."""
        return ()

    def private_folders(self) -> Iterable[str]:
        """Folders, each ending in a slash, of which no role's `reads` gets a file."""
        return ()

    def choose_reads(self, snap: Snapshot, patterns: tuple[str, ...], files: Reads) -> Reads:
        """The files that a role's `reads` name, with some dropped, or with other text to serve for them."""
        return files

    def update_board(self, snap: Snapshot, board: str) -> str:
        """The board's text, which a job wrote some time ago, as a role should read it now."""
        return board
