"""A company's own Jinja templates, where it has any. Owns Jinja, which the built-in pages do not need."""

from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from orgos.core.state.snapshot import Snapshot
from orgos.files import text
from orgos.files.errors import OrgosError, Problem

FOLDER = "templates"


def render(snap: Snapshot, name: str, **values: Any) -> str | None:
    """None where there is no such template, or it fails: the built-in page stands in, and `check` says so."""
    with suppress(OrgosError):
        if (snap.root / FOLDER / name).exists():
            return _render(snap, name, values)
    return None


def problems(snap: Snapshot, name: str, **values: Any) -> Iterator[Problem]:
    try:
        if (snap.root / FOLDER / name).exists():
            _render(snap, name, values)
    except OrgosError as error:
        yield error.problem


def _render(snap: Snapshot, name: str, values: dict[str, Any]) -> str:
    from jinja2 import StrictUndefined
    from jinja2.sandbox import SandboxedEnvironment

    path = f"{FOLDER}/{name}"
    source = snap.docs.text(path, text.MIB)
    jinja = SandboxedEnvironment(undefined=StrictUndefined, trim_blocks=True, keep_trailing_newline=True)
    try:
        return jinja.from_string(source).render(values)
    except Exception as error:  # a template is a program, and can fail in any way
        message = f"{error}. It is given: {', '.join(values)}. Until it is mended the built-in page is used."
        raise OrgosError(message, path, getattr(error, "lineno", None)) from None
