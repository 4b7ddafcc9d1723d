"""Quote removal and expansion, as far as they can be done without running anything."""

import re
from collections.abc import Callable, Mapping

from tree_sitter import Node

from orgos.features.gate.shell.command import UNKNOWN, Unreadable

MAX_WORD = 2**21
MAX_ALTERNATIVES = 256
# Unquoted spaces and braces are swapped for these while a word is built, so that quoted ones stay text.
_SPLIT, _OPEN, _COMMA, _CLOSE = "\ue000\ue001\ue002\ue003"
_MARK = str.maketrans("{,}", _OPEN + _COMMA + _CLOSE)
_UNMARK = str.maketrans(_SPLIT + _OPEN + _COMMA + _CLOSE, " {,}")


def to_ascii(code: str) -> bytes:
    """Spell other characters as `%u4e2d%`: the grammar's scanner crashes the process on some of them."""
    return re.sub(r"[^\x00-\x7f]", lambda match: f"%u{ord(match[0]):x}%", code).encode()


def _from_ascii(raw: bytes) -> str:
    return re.sub(r"%u((?:10|[\da-f])?[\da-f]{2,4})%", lambda match: _character(match[1]), raw.decode())


def _character(number: str) -> str:
    code = int(number, 16)
    return chr(code) if code and not 0xD800 <= code <= 0xDFFF else "?"


def source(node: Node) -> str:
    return _from_ascii(node.text or b"")


class Expander:
    """Expands words with the given variables. `run` reads a substitution and returns its output."""

    def __init__(self, variables: Mapping[str, str], run: Callable[[Node], str]) -> None:
        self.variables = variables
        self.run = run

    def fields(self, node: Node) -> list[str]:
        """The arguments that one word becomes."""
        text = self._expand(node)
        if not text:
            return [""] if source(node)[:1] in "'\"" else []
        words = [word for field in text.split(_SPLIT) if field for word in _braces(field)]
        return [word.translate(_UNMARK) for word in words]

    def text(self, node: Node) -> str:
        """One word where it is not split, as in an assignment."""
        return self._expand(node).translate(_UNMARK)

    def _expand(self, node: Node) -> str:
        text = self._piece(node, quoted=False)
        if len(text) > MAX_WORD:
            raise Unreadable("a word expands to more than 2 MiB")
        if source(node).startswith("~"):
            user, slash, rest = text.partition("/")
            return (self.variables["HOME"] if user == "~" else f"/home/{user[1:]}") + slash + rest
        return text

    def _piece(self, node: Node, quoted: bool) -> str:
        kind = node.type
        if kind == "raw_string":
            return source(node)[1:-1]
        if kind == "ansi_c_string":
            return re.sub(r"(?s)\\(x[0-9a-fA-F]{1,2}|[0-7]{1,3}|.)", _escape, source(node)[2:-1])
        if kind == "string":
            return self._string(node)
        if kind in ("concatenation", "command_name", "translated_string"):
            return "".join(self._piece(child, quoted) for child in node.children)
        if kind == "array":
            return _SPLIT.join(self._expand(child) for child in node.named_children)
        if kind == "brace_expression":
            return source(node)
        if not node.children:
            return re.sub(r"(?s)\\(.)|[{,}]", lambda m: m[1] or m[0].translate(_MARK), source(node))
        value = self._value(node)
        split = not quoted or source(node) in ("$@", "${@}") or source(node).endswith("[@]}")
        return _SPLIT.join(value.split()) if split else value

    def _string(self, node: Node) -> str:
        # The text between expansions is cut from the source, because the tree leaves out its newlines.
        raw, at, parts = node.text or b"", 1, []
        for child in node.named_children:
            if child.type != "string_content":
                start = raw.find(b"$", child.start_byte - node.start_byte)
                parts += [_unescape(raw[at:start]), self._piece(child, quoted=True)]
                at = child.end_byte - node.start_byte
        return "".join([*parts, _unescape(raw[at:-1])])

    def _value(self, node: Node) -> str:
        if node.type == "command_substitution":
            return self.run(node).rstrip("\n")
        if node.type not in ("simple_expansion", "expansion"):
            self.run(node)
            return UNKNOWN
        inner = [self.text(child) for child in node.named_children[1:]]
        match = re.fullmatch(r"(?s)\s*\$\{?(\w+|[@*$])(?:\[[@*]\])?(:?[-=?].*?|%/)?\}?", source(node))
        if node.named_children and node.named_children[0].type == "subscript":
            self.run(node.named_children[0])
        if not match:
            return UNKNOWN
        has_default = (match[2] or "").lstrip(":")[:1] in ("-", "=")
        return self.variables.get(match[1]) or (
            "".join(inner) if has_default else self.variables.get(match[1], UNKNOWN)
        )


def _unescape(raw: bytes) -> str:
    return re.sub(r'\\([$`"\\])', r"\1", _from_ascii(raw))


def _escape(match: re.Match[str]) -> str:
    code = match[1]
    if code[0] in "01234567":
        return chr(int(code, 8)).replace("\0", "")
    if code[0] == "x" and code[1:]:
        return chr(int(code[1:], 16)).replace("\0", "")
    return {"n": "\n", "t": "\t"}.get(code, code)


def _braces(word: str) -> list[str]:
    if _COMMA not in word:
        return [word]
    plain = f"[^{_OPEN}{_CLOSE}]"
    done, waiting = [], [word]
    while waiting:
        word = waiting.pop()
        if match := re.search(f"{_OPEN}({plain}*{_COMMA}{plain}*){_CLOSE}", word):
            choices = reversed(match[1].split(_COMMA))
            waiting += [word[: match.start()] + choice + word[match.end() :] for choice in choices]
        else:
            done.append(word)
        if len(done) + len(waiting) > MAX_ALTERNATIVES:
            raise Unreadable(f"braces expand to more than {MAX_ALTERNATIVES} words")
    return done
