"""Looking at a path that somebody else wrote. Unlike pathlib's methods of these names, none of them raises."""

import os
from pathlib import Path


def expand_home(path: str | Path) -> Path:
    """The `~name` of an unknown user stays as it is."""
    return Path(os.path.expanduser(path))  # noqa: PTH111, RUF100 (see above)


def exists(path: Path) -> bool:
    """False too where the path is too long, or closed to this user."""
    return os.path.exists(path)  # noqa: PTH110, RUF100 (see above)


def is_folder(path: Path) -> bool:
    return os.path.isdir(path)  # noqa: PTH112, RUF100 (see above)
