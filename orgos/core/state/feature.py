"""What a feature can add to a company's state."""

from typing import TYPE_CHECKING

from orgos.core.state.features import BaseFeature

if TYPE_CHECKING:
    from collections.abc import Iterable

    from orgos.core.state.cluster import Cluster
    from orgos.core.state.keys import FileKeys
    from orgos.core.state.snapshot import Snapshot
    from orgos.core.state.transaction import Transaction
    from orgos.files.events import Event
    from orgos.files.queries import Where


class StateFeature(BaseFeature):
    def file_keys(self) -> "Iterable[FileKeys]":
        """The records with which it reads the files that people write. `orgos schema` is made of them.

        Mark each key that names a role with `roles.NAMES_ROLE`, so that it follows a rename or a retirement.
        """
        return ()

    def finished_files(self, snap: "Snapshot") -> "Iterable[str]":
        """Those of its files that only tell of the past, such as closed tasks. They go on naming a role as it was."""
        return ()

    def role_retired(self, tx: "Transaction", role: str) -> None:
        """Let go of what the role holds. The keys that named it name its heir by now. After a crash it comes again."""

    def start_company(self, tx: "Transaction") -> None:
        """Act once, as the founder, after `orgos init`."""

    def housekeep(self, tx: "Transaction") -> None:
        """Record whatever is owed. Every writing command calls it, again and again until it records nothing."""

    def stop_clocks(self, tx: "Transaction") -> None:
        """A signal is about to expire or be escalated: move out the times of those whose clock should stand still."""

    def take_back(self, tx: "Transaction", ahead: "Where") -> "Iterable[Event]":
        """A clock that was far ahead is being put right, and `ahead` selects the events that it dated.

        Give those of this feature's that were recorded only because time seemed to pass: they become void.
        Record nothing here, and change files only through `clock.set_aside`.
        """
        return ()

    def cluster(self, snap: "Snapshot") -> "Cluster | None":
        """The company's machines, where there are several. The first feature that answers decides."""
        return None
