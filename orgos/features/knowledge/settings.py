"""This feature's own keys of company.yaml. `vaults` is the core's, since `reads` may lead into one."""

import os
from pathlib import Path
from typing import NamedTuple


class Settings(NamedTuple):
    embedding_model: str = ""
    conversations: dict[str, str] = {}  # for each agent, the folder in which it works
    lines: dict[str, int] = {}  # no key of the file: the reader puts each key's line number here


def conversation_folder(root: Path, written: str) -> Path:
    return root / os.path.expanduser(written)  # noqa: PTH111 (pathlib's raises for an unknown ~user)
