"""tree-sitter's grammar of Bash: text to a tree, and a node back to its text."""

import re
from functools import cache
from importlib.machinery import PathFinder
from typing import Any

from tree_sitter import Language, Node, Parser

_FIRST_SURROGATE = 0xD800
_LAST_SURROGATE = 0xDFFF


def parse(code: str) -> Node:
    return _parser().parse(_to_ascii(code) + b"\n").root_node


def source_of(node: Node) -> str:
    return from_ascii(node.text or b"")


def from_ascii(raw: bytes) -> str:
    """A piece of a node's text, with the characters back that `parse` spelt out."""
    return re.sub(r"%u((?:10|[\da-f])?[\da-f]{2,4})%", _character, raw.decode())


def _to_ascii(code: str) -> bytes:
    """Spell other characters as `%u4e2d%`: the grammar's scanner crashes the process on some of them."""
    return re.sub(r"[^\x00-\x7f]", lambda match: f"%u{ord(match[0]):x}%", code).encode()


def _character(match: re.Match[str]) -> str:
    code = int(match[1], base=16)
    # An agent may have typed such a spelling itself, for a character that no path can hold.
    if code == 0 or _FIRST_SURROGATE <= code <= _LAST_SURROGATE:
        return "?"
    return chr(code)


@cache
def _parser() -> Parser:
    """Loads the grammar without its package's __init__, whose imports would be a quarter of the hook's time."""
    package = PathFinder.find_spec("tree_sitter_bash")
    folders = package.submodule_search_locations if package else None
    spec = PathFinder.find_spec("tree_sitter_bash._binding", list(folders or ()))
    if spec and spec.loader:
        binding: Any = spec.loader.create_module(spec)
        spec.loader.exec_module(binding)
    else:
        binding = __import__("tree_sitter_bash")
    return Parser(Language(binding.language()))
