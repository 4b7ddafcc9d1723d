"""Respells shell text so that tree-sitter-bash reads it as Bash does.

The grammar silently misses commands in here-documents, in backticks and around backslashes, and it
rejects everyday lines such as `python - <<EOF 2>&1 | tail`. So here-documents are lifted out,
backticks become `$(...)`, and continued lines are joined, all before it sees the text.
"""

import re
from typing import NamedTuple

from orgos.features.gate.shell.command import Unreadable

DOCUMENT = "__orgos_document_"  # followed by a number, this is the "file" of a lifted here-document
_OPENER = r"""<<(-?)[ \t]*((?:'[^']*'|"[^"]*"|\\.|[^\s;&|<>()'"\\])+)"""
_TOKEN = re.compile(r"""(?s)[\w/.,:+*?@%~^-]+|\\.|\$\(\(|\$[({']|\(\(|<<<|<[<>]|=+|.""")
_BREAKS = " \t\n;&|("


class Document(NamedTuple):
    text: str
    literal: bool  # its delimiter was quoted, so nothing in it expands


def respell(text: str, documents: list[Document]) -> str:
    """Return equivalent text, and append its here-documents to `documents`."""
    return _Scanner(text, documents).code("")


def as_string(text: str, documents: list[Document]) -> str:
    """Return the body of an unquoted here-document as the double-quoted word that expands alike."""
    return '"' + _Scanner(text, documents).quoted("") + '"'


class _Scanner:
    def __init__(self, text: str, documents: list[Document]) -> None:
        self.text = text
        self.at = 0
        self.documents = documents
        self.opened: list[tuple[int, str, bool]] = []  # here-documents that start on the next line

    def next(self) -> str:
        match = _TOKEN.match(self.text, self.at)
        token = match[0] if match else ""
        self.at += len(token)
        return token

    def code(self, closer: str, arithmetic: bool = False) -> str:
        """Read unquoted text up to and including `closer`."""
        out = ["\n"]
        while token := self.next():
            if token == closer:
                return "".join(out[1:]) + token
            if token == "#" and closer != "}" and not arithmetic and out[-1] in _BREAKS:
                self.until(r"[^\n]*")
            elif token == "<<" and closer != "}" and not arithmetic:
                out.append(self.open_document())
            elif token == "(":
                out.append(token + self.code(")", arithmetic))
            elif token != "\\\n":
                out.append(self.piece(token, out[-1]))
        return "".join(out[1:])

    def piece(self, token: str, previous: str) -> str:
        if token == "\n":
            self.read_documents()
        elif token == "'":
            return token + self.until(r"[^']*'")
        elif token == "$'":
            return token + self.until(r"(?s)(?:\\.|[^'\\])*+'")
        elif token == '"':
            return token + self.quoted('"')
        elif token == "((":
            return token + self.code(")", arithmetic=True) + self.code(")", arithmetic=True)
        elif token == "<>":
            return ">>"
        elif token[0] == "\\" and len(token) == 2 and previous in _BREAKS:
            return '"\'"' if token[1] == "'" else f"'{token[1]}'"
        elif token == "==" and self.text[self.at :].lstrip(" ")[:1] in "\n;&|":
            return "'=='"  # the grammar takes the end of `echo == title ==` for a comparison
        return self.expansion(token)

    def expansion(self, token: str) -> str:
        if token == "$((":
            return token + self.code(")", arithmetic=True) + self.code(")", arithmetic=True)
        if token in ("$(", "${"):
            return token + self.code(")" if token == "$(" else "}")
        if token == "`":
            inner = re.sub(r"\\([`$\\])", r"\1", self.until(r"(?s)(?:\\.|[^`\\])*+`")[:-1])
            return f"$( {respell(inner, self.documents)}\n)" if inner.strip() else ""
        return token

    def quoted(self, closer: str) -> str:
        """Read text in which only `$`, backticks and backslashes are special."""
        out = []
        while token := self.next():
            if token == closer:
                out.append(token)
                break
            if token in ('"', "\\") or (token == '\\"' and not closer):
                out.append("".join(f"\\{character}" for character in token))
            elif token == "$'" or (token == "$" and not re.match(r"[\w@*#?$!-]", self.text[self.at :][:1])):
                out.append(f"\\{token}")
            elif token != "\\\n":
                out.append(self.expansion(token))
        return "".join(out)

    def until(self, pattern: str) -> str:
        match = re.compile(pattern).match(self.text, self.at)
        if not match:
            raise Unreadable("a quote or backtick is never closed")
        self.at = match.end()
        return match[0]

    def open_document(self) -> str:
        match = re.compile(_OPENER).match(self.text, self.at - 2)
        if not match:
            raise Unreadable("a here-document has no delimiter")
        self.at = match.end()
        delimiter = re.sub(r"""['"\\]""", "", match[2])
        self.opened.append((len(self.documents), delimiter, bool(match[1])))
        self.documents.append(Document("", literal=delimiter != match[2]))
        return f"< {DOCUMENT}{len(self.documents) - 1} "

    def read_documents(self) -> None:
        for index, delimiter, indented in self.opened:
            lines = []
            while self.at < len(self.text):
                line = self.until(r"[^\n]*\n?")
                line = line.lstrip("\t") if indented else line
                if line.removesuffix("\n") == delimiter:
                    break
                if line.startswith(delimiter + ")"):  # Bash lets `EOF)` end a substitution too
                    self.at -= len(line) - len(delimiter)
                    break
                lines.append(line)
            self.documents[index] = self.documents[index]._replace(text="".join(lines))
        self.opened.clear()
