"""A company's own Jinja templates, where it has any. Owns Jinja, which the built-in pages do not need."""

from collections.abc import Iterator, Mapping

from orgos.core.state.snapshot import Snapshot
from orgos.files import text
from orgos.files.errors import OrgosError, Problem

FOLDER = "templates"


def render(snap: Snapshot, name: str, **variables: object) -> str | None:
    """None where there is no such template, or it fails: the built-in page stands in, and `check` says so."""
    try:
        return _render(snap, name, variables)
    except OrgosError:
        return None


def problems(snap: Snapshot, name: str, **samples: object) -> Iterator[Problem]:
    """Try the template with a sample of each variable."""
    try:
        _render(snap, name, samples)
    except OrgosError as error:
        yield error.problem


def _render(snap: Snapshot, name: str, variables: Mapping[str, object]) -> str | None:
    path = f"{FOLDER}/{name}"
    if not (snap.root / path).exists():
        return None

    from jinja2 import StrictUndefined
    from jinja2.sandbox import SandboxedEnvironment

    source = snap.docs.text(path, text.MIB)
    jinja = SandboxedEnvironment(undefined=StrictUndefined, trim_blocks=True, keep_trailing_newline=True)
    try:
        return jinja.from_string(source).render(variables)
    except Exception as error:  # a template is a program, and can fail in any way
        names = ", ".join(variables)
        message = f"{error}. It is given: {names}. Until it is mended the built-in page is used."
        raise OrgosError(message, path, getattr(error, "lineno", None)) from None
