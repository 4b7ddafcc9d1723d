"""Several machines, with git as the memory that they share."""

from pathlib import Path

SHARED = "company/journal/.shared"  # there once the company has been synced


def is_shared(root: Path) -> bool:
    return (root / SHARED).exists()
