"""`company/company.yaml`. A feature reads its own keys of the same file with `Snapshot.config`."""

from typing import Annotated, NamedTuple

from orgos.core.state.roles import NAMES_ROLE
from orgos.files.documents import Document, Documents
from orgos.files.errors import OrgosError
from orgos.files.records import Also, Argv, Word, Zone

PATH = "company/company.yaml"
FORMAT = 1


class Runner(NamedTuple):
    kind: Word = "command"
    command: Argv = ()
    fallback: str = ""  # the runner that stands in while this one is refused
    lines: dict[str, int] = {}

    def validate(self) -> None:
        if self.kind == "command" and not self.command:
            raise ValueError(
                "has no 'command'. Add one, like [python3, agent.py], or a 'kind' such as claude."
            )
        if self.kind == "acp" and not self.command:
            raise ValueError("has no 'command'. Add the one that starts its agent, like [opencode, acp].")


class Settings(NamedTuple):
    format: int = FORMAT
    name: str = ""
    timezone: Annotated[Zone, Also("tz", "zone")] = ""
    runners: dict[str, Runner | None] = {}
    vaults: dict[str, str] = {}
    triage: Annotated[str, NAMES_ROLE] = ""
    primary: str = ""
    concurrency: int = 4  # agents at once, in the whole company
    lines: dict[str, int] = {}


class _Format(NamedTuple):
    format: int = FORMAT


def load(docs: Documents) -> Document[Settings]:
    document = docs.file(PATH, Settings)
    # A newer format may well have keys that this version cannot read, so ask for the number alone.
    stated = document.record or docs.file(PATH, _Format).record
    if stated and stated.format > FORMAT:
        message = (
            f"this company has format {stated.format}, and this orgos reads up to {FORMAT}. Upgrade orgos."
        )
        raise OrgosError(message, PATH)
    return document
