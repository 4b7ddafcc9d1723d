"""Lines of a role's file that stand on the wrong side of its header's fence, and so do nothing."""

from collections.abc import Iterator

from orgos.core.state import keys, roles
from orgos.core.state.feature import StateFeature
from orgos.core.state.roles import Role
from orgos.core.state.snapshot import Snapshot
from orgos.files import header
from orgos.files.errors import Problem
from orgos.files.records import spellings

_AS_GOOD_IN_PROSE = ("name", "title", "description")
_WORDS_IN_A_SENTENCE = 3  # at least


def problems(snap: Snapshot, role: Role, content: str) -> Iterator[Problem]:
    """Call it for a role that can be read, with its file's text."""
    parts = header.split(content, role.path, keys=spellings(roles.Header))
    if not header.fields_below(content, parts.body) and not _sentences(parts):
        return  # as for most roles, which spares loading every feature's keys
    known = snap.once(_role_keys)
    parts = header.split(content, role.path, keys=known)
    given = {known.get(header.key(field.name)) for field in header.fields_in(parts)}
    for field in header.fields_below(content, parts.body):
        meant = known.get(header.key(field.name))
        if meant and meant not in given and meant not in _AS_GOOD_IN_PROSE:
            message = (
                f"'{field.name}' is not in a header, so orgos does not act on it. "
                "Put it between two --- lines at the top, or reword it."
            )
            yield Problem(role.path, field.line, "warning", message)
    for field in _sentences(parts):
        if header.key(field.name) not in (*known, *_AS_GOOD_IN_PROSE):
            message = f"'{field.name}' is no key, and the role never sees its header. Move the line below it."
            yield Problem(role.path, field.line, "warning", message)


def _sentences(parts: header.Parts) -> list[header.Field]:
    """The header's lines that read like `Important: never deploy on a Friday.`"""
    return [
        field
        for field in header.fields_in(parts)
        if field.name[0].isupper() and len(field.value.split()) >= _WORDS_IN_A_SENTENCE
    ]


def _role_keys(snap: Snapshot) -> dict[str, str]:
    """Each spelling of a key that anything reads from a role's header, with its field."""
    known: dict[str, str] = {}
    for entry in snap.features.gather(StateFeature, lambda feature: feature.file_keys()):
        if entry.kind == keys.ROLE:
            known |= spellings(entry.record)
    return known
