"""Whether a merge broke a file. Two edits that are each fine may not be so together, as when both add one key."""

from collections.abc import Iterator
from contextlib import suppress

from orgos.core.schedule import jobs
from orgos.core.signals import signal_files
from orgos.core.state import roles, settings
from orgos.features.sync.merge_text import Versions
from orgos.files import documents, folders, header, syntax
from orgos.files.errors import OrgosError
from orgos.files.records import Source

_RECORD_BY_PATH: dict[str, type] = {
    settings.PATH: settings.Settings,
    jobs.PATH: jobs.Schedules,
    signal_files.TYPES: signal_files.Types,
}


def is_broken(path: str, merged: str, versions: Versions) -> bool:
    """Whether `merged` has a fault that neither side had."""
    if not path.endswith((".yaml", ".yml")) and not role_id(path):
        return False
    faults = _find_faults(path, merged)
    if not faults:
        return False
    return bool(faults - _find_faults(path, versions.ours) - _find_faults(path, versions.theirs))


def role_id(path: str) -> str:
    """The id of the role that a file at this path defines, in lower case, or ""."""
    name = path.rpartition("/")[2].casefold()
    stem, _, suffix = name.rpartition(".")
    is_role = path.startswith(f"{roles.FOLDER}/") and suffix in ("md", "markdown") and stem != "readme"
    return stem if is_role and all(map(folders.is_users, path.split("/"))) else ""


def _find_faults(path: str, content: str) -> set[str]:
    """The keys that the file has twice, and the word `unreadable` if it cannot be parsed."""
    content = content.removeprefix("\ufeff").replace("\r\n", "\n")

    def read(source: Source) -> object:
        if role_id(path):
            return source.header(roles.Header)
        if path in _RECORD_BY_PATH:
            return source.yaml(_RECORD_BY_PATH[path])
        return syntax.parse(content, path, aliases=True)

    faults = set()
    if documents.parse(content, path, read).error:
        faults.add("unreadable")
    with suppress(OrgosError):  # the records above know nothing of a feature's own keys
        written = header.split(content, path).header if role_id(path) else content
        faults.update(_repeated_keys(syntax.parse(written, path, aliases=True), parent=""))
    return faults


def _repeated_keys(node: syntax.Node, parent: str) -> Iterator[str]:
    seen = set()
    for name, value in node.pairs or []:
        key = f"{parent}/{header.key(name)}"
        if key in seen:
            yield key
        seen.add(key)
        yield from _repeated_keys(value, key)
    for item in node.items or []:
        yield from _repeated_keys(item, parent)
