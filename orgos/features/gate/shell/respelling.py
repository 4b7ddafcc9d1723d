"""Respells shell text so that tree-sitter-bash reads it as Bash does.

The grammar silently misses commands in here-documents, in backticks and around backslashes, and it
rejects everyday lines such as `python - <<EOF 2>&1 | tail`. So here-documents are lifted out,
backticks become `$(...)`, and continued lines are joined, all before it sees the text.
"""

import re
from typing import NamedTuple

from orgos.features.gate.shell.command import UnreadableError

_DOCUMENT_FILE = "__orgos_document_"  # followed by a number, this is the "file" of a lifted here-document
_DOCUMENT_OPENER = r"""<<(?P<dash>-?)[ \t]*(?P<delimiter>(?:'[^']*'|"[^"]*"|\\.|[^\s;&|<>()'"\\])+)"""
# A run of plain characters, an escaped one, an operator of several, or any other single one.
_TOKEN = re.compile(r"""(?s)[\w/.,:+*?@%~^-]+|\\.|\$\(\(|\$[({']|\(\(|<<<|<[<>]|=+|.""")
_WORD_BREAKS = " \t\n;&|("
_CONTINUED_LINE = "\\\n"


class HereDocument(NamedTuple):
    text: str
    literal: bool  # its delimiter was quoted, so nothing in it expands


def respell(text: str, documents: list[HereDocument]) -> str:
    """Return equivalent text, and append its here-documents to `documents`."""
    return _Scanner(text, documents).read_code()


def as_quoted_word(text: str, documents: list[HereDocument]) -> str:
    """Return the body of an unquoted here-document as the double-quoted word that expands alike."""
    return '"' + _Scanner(text, documents).read_quoted() + '"'


def lifted_document(file: str, documents: list[HereDocument]) -> HereDocument | None:
    """The here-document that `respell` replaced by a redirect from this file, if it did."""
    number = file.removeprefix(_DOCUMENT_FILE)
    if number != file and number.isdecimal() and int(number) < len(documents):
        return documents[int(number)]
    return None


class _Scanner:
    """Each `read_` method moves on through the text, and returns what it passed, respelt."""

    def __init__(self, text: str, documents: list[HereDocument]) -> None:
        self._text = text
        self._at = 0
        self._documents = documents
        # The here-documents whose bodies start on the next line: the index of each, and its opener.
        self._opened: list[tuple[int, re.Match[str]]] = []

    def read_code(self, closer: str = "", *, arithmetic: bool = False) -> str:
        """Read unquoted text up to and including `closer`."""
        # In ${...} and in arithmetic, `#` and `<<` are operators.
        holds_commands = closer != "}" and not arithmetic
        pieces: list[str] = []
        while token := self._next_token():
            if token == closer:
                pieces.append(token)
                break
            starts_word = not pieces or pieces[-1] in _WORD_BREAKS
            if token == "#" and holds_commands and starts_word:
                self._take(r"[^\n]*")
            elif token == "<<" and holds_commands:
                pieces.append(self._open_document())
            elif token == "(":
                pieces.append(token + self.read_code(")", arithmetic=arithmetic))
            elif token == "\n":
                self._lift_documents()
                pieces.append(token)
            elif token != _CONTINUED_LINE:
                pieces.append(self._read_unquoted(token, starts_word=starts_word))
        return "".join(pieces)

    def read_quoted(self, closer: str = "") -> str:
        """Read text in which only `$`, backticks and backslashes are special."""
        pieces = []
        while token := self._next_token():
            if token == closer:
                pieces.append(token)
                break
            # In a here-document, which has no closer, quotes are plain text, and so is a backslash before one.
            if token in ('"', "\\") or (token == '\\"' and not closer):
                pieces.append("".join(f"\\{character}" for character in token))
            elif token == "$'" or (token == "$" and not self._is_before_variable()):
                pieces.append(f"\\{token}")
            elif token != _CONTINUED_LINE:
                pieces.append(self._read_expansion(token))
        return "".join(pieces)

    def _read_unquoted(self, token: str, *, starts_word: bool) -> str:
        if token in ("'", "$'", '"'):
            return token + self._read_string(token)
        if token == "((":
            return token + self._read_arithmetic()
        if token == "<>":  # the grammar lacks it, and it writes as `>>` does
            return ">>"
        if starts_word and token.startswith("\\") and token != "\\":
            return _quote(token[1])
        if token == "==" and self._is_at_end_of_command():
            return "'=='"  # the grammar takes the end of `echo == title ==` for a comparison
        return self._read_expansion(token)

    def _read_string(self, opener: str) -> str:
        if opener == "'":
            return self._take(r"[^']*'")
        if opener == "$'":
            return self._take(r"(?s)(?:\\.|[^'\\])*+'")
        return self.read_quoted('"')

    def _read_expansion(self, token: str) -> str:
        """A token that opens no expansion is returned as it is."""
        if token == "$((":
            return token + self._read_arithmetic()
        if token == "$(":
            return token + self.read_code(")")
        if token == "${":
            return token + self.read_code("}")
        if token == "`":
            return self._read_backticks()
        return token

    def _read_arithmetic(self) -> str:
        """Read up to the second of its two closing brackets."""
        return self.read_code(")", arithmetic=True) + self.read_code(")", arithmetic=True)

    def _read_backticks(self) -> str:
        escaped = self._take(r"(?s)(?:\\.|[^`\\])*+`").removesuffix("`")
        code = re.sub(r"\\([`$\\])", r"\1", escaped)
        if not code.strip():
            return ""
        return f"$( {respell(code, self._documents)}\n)"

    def _open_document(self) -> str:
        """Return a redirect that stands for the here-document. Its body is lifted at the end of the line."""
        opener = re.compile(_DOCUMENT_OPENER).match(self._text, self._at - len("<<"))
        if not opener:
            raise UnreadableError("a here-document has no delimiter")
        self._at = opener.end()
        index = len(self._documents)
        self._opened.append((index, opener))
        self._documents.append(HereDocument(text="", literal=_delimiter(opener) != opener["delimiter"]))
        return f"< {_DOCUMENT_FILE}{index} "

    def _lift_documents(self) -> None:
        for index, opener in self._opened:
            body = self._take_body(_delimiter(opener), strip_tabs=bool(opener["dash"]))
            self._documents[index] = self._documents[index]._replace(text=body)
        self._opened.clear()

    def _take_body(self, delimiter: str, *, strip_tabs: bool) -> str:
        lines = []
        while self._at < len(self._text):
            line = self._take(r"[^\n]*\n?")
            if strip_tabs:
                line = line.lstrip("\t")
            if line.removesuffix("\n") == delimiter:
                break
            if line.startswith(delimiter + ")"):  # Bash lets `EOF)` end a substitution too
                self._at -= len(line) - len(delimiter)
                break
            lines.append(line)
        return "".join(lines)

    def _next_token(self) -> str:
        match = _TOKEN.match(self._text, self._at)
        token = match[0] if match else ""
        self._at += len(token)
        return token

    def _take(self, pattern: str) -> str:
        match = re.compile(pattern).match(self._text, self._at)
        if not match:
            raise UnreadableError("a quote or backtick is never closed")
        self._at = match.end()
        return match[0]

    def _is_before_variable(self) -> bool:
        return re.match(r"[\w@*#?$!-]", self._text[self._at : self._at + 1]) is not None

    def _is_at_end_of_command(self) -> bool:
        following = self._text[self._at :].lstrip(" ")[:1]
        return following in ("", "\n", ";", "&", "|")


def _delimiter(opener: re.Match[str]) -> str:
    return re.sub(r"""['"\\]""", "", opener["delimiter"])


def _quote(character: str) -> str:
    return '"\'"' if character == "'" else f"'{character}'"
