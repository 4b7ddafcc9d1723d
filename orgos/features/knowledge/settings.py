"""This feature's own keys of company.yaml. `vaults` is the core's, since `reads` may lead into one."""

from typing import NamedTuple


class Settings(NamedTuple):
    embedding_model: str = ""
    conversations: dict[str, str] = {}  # by whose they are, the folder in which they took place
    lines: dict[str, int] = {}
