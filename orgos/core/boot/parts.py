"""The pieces of text that a boot is made of."""

from collections.abc import Mapping
from enum import IntEnum
from typing import NamedTuple

from orgos.files import text

MAX_NAMED = 5  # how many a boot names, of things that it leaves out


class BootStep(IntEnum):
    BOARD = 1
    ROLE = 2  # with what it knows
    PROTOCOL = 3
    CONTEXT = 4
    INBOX = 5
    EXPIRED = 6
    WORK = 7


class Part(NamedTuple):
    """Text for one step. Unless it is `required` it gets in only if it fits, and is otherwise named."""

    step: BootStep
    text: str
    name: str = ""
    command: str = ""  # that shows it
    required: bool = False
    inputs: Mapping[str, str] = {}  # for the boot record: the digest of each file that it comes from


class Tip(NamedTuple):
    """One line of step 7 that teaches a command: `Tip("Assign work", "task add TITLE", "--to ROLE")`."""

    purpose: str
    words: str  # what follows `orgos`. `--root` and `--as` are added where they are needed.
    options: str = ""
    target: str = ""  # an id, which is quoted
    arguments: str = ""  # that must follow the target
    remark: str = ""
    tool: str = ""  # the MCP tool that does the same, if there is one
    as_tool: bool = False  # it names that tool in place of the command


class Subject(NamedTuple):
    """Something that a signal is about, which a boot quotes beside it."""

    title: str
    text: str
    path: str = ""  # where it can be read whole


def file_part(step: BootStep, path: str, content: str) -> Part:
    """A file under a heading with its path."""
    heading = text.one_line(path, limit=300)
    inputs = {path: text.digest(content)}
    return Part(step=step, text=f"### {heading}\n\n{content.strip()}", name=path, inputs=inputs)
