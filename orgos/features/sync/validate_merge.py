"""Whether a merge broke a file. Two edits that are each fine may not be so together, as when both add one key."""

from collections.abc import Iterator
from contextlib import suppress

from orgos.core.schedule import jobs
from orgos.core.signals import signal_files
from orgos.core.state import roles, settings
from orgos.features.sync.texts import Versions
from orgos.files import documents, header, syntax
from orgos.files.errors import OrgosError
from orgos.files.records import Source

_RECORDS: dict[str, type] = {
    settings.PATH: settings.Settings,
    jobs.PATH: jobs.Schedules,
    signal_files.TYPES: signal_files.Types,
}


def is_broken(path: str, merged: str, versions: Versions) -> bool:
    """Whether `merged` has a fault that neither side had."""
    if not path.endswith((".yaml", ".yml")) and not role_id(path):
        return False
    faults = _faults(path, merged)
    return bool(faults and faults - _faults(path, versions.ours) - _faults(path, versions.theirs))


def role_id(path: str) -> str:
    """The id of the role that a file at this path defines, in lower case, or ""."""
    stem, _, suffix = path.rpartition("/")[2].casefold().rpartition(".")
    is_role = path.startswith(f"{roles.FOLDER}/") and suffix in ("md", "markdown") and stem != "readme"
    return stem if is_role else ""


def _faults(path: str, content: str) -> set[str]:
    content = content.removeprefix("\ufeff").replace("\r\n", "\n")

    def read(source: Source) -> object:
        if role_id(path):
            return source.header(roles.Header)
        return source.yaml(_RECORDS[path]) if path in _RECORDS else syntax.parse(content, path, aliases=True)

    faults = {"unreadable"} if documents.parse(content, path, read).error else set()
    with suppress(OrgosError):  # the records above know nothing of a feature's own keys
        written = header.split(content, path).header if role_id(path) else content
        faults.update(_repeated(syntax.parse(written, path, aliases=True), ""))
    return faults


def _repeated(node: syntax.Node, within: str) -> Iterator[str]:
    seen = set()
    for name, value in node.pairs or []:
        if (key := f"{within}/{header.key(name)}") in seen:
            yield key
        seen.add(key)
        yield from _repeated(value, key)
    for item in node.items or []:
        yield from _repeated(item, within)
