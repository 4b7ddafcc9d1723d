"""This feature's own keys of company.yaml. `vaults` is the core's, since `reads` may lead into one."""

import os
from pathlib import Path
from typing import NamedTuple


class Settings(NamedTuple):
    embedding_model: str = ""
    conversations: dict[str, str] = {}  # by whose they are, the folder in which they took place
    lines: dict[str, int] = {}


def conversation_folder(root: Path, written: str) -> Path:
    return root / os.path.expanduser(written)  # noqa: PTH111, RUF100 (pathlib's raises for an unknown ~user)
