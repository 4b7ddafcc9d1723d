"""What a feature can add to a company's state."""

from typing import TYPE_CHECKING

from orgos.core.state.features import BaseFeature

if TYPE_CHECKING:
    from collections.abc import Iterable

    from orgos.core.state.cluster import Cluster
    from orgos.core.state.keys import FileKeys
    from orgos.core.state.snapshot import Snapshot
    from orgos.core.state.transaction import Transaction


class StateFeature(BaseFeature):
    def file_keys(self) -> "Iterable[FileKeys]":
        """The records with which it reads the files that people write. `orgos schema` is made of them."""
        return ()

    def start_company(self, tx: "Transaction") -> None:
        """Act once, as the founder, after `orgos init`."""

    def housekeep(self, tx: "Transaction") -> None:
        """Record whatever is owed. Every writing command calls it, again and again until it records nothing."""

    def cluster(self, snap: "Snapshot") -> "Cluster | None":
        """The company's machines, where there are several. The first feature that answers decides."""
        return None
