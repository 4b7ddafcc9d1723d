"""A company's own Jinja templates, where it has any. The built-in pages do without Jinja, which is slow to import."""

from collections.abc import Iterator, Mapping

from orgos.core.state.snapshot import Snapshot
from orgos.files import text
from orgos.files.errors import OrgosError, Problem

FOLDER = "templates"


def render(snap: Snapshot, name: str, **variables: object) -> str | None:
    """The page, or None if the template is missing or fails. Then the built-in page stands in."""
    try:
        return _render(snap, name, variables)
    except OrgosError:
        return None  # `check` reports it, through `problems`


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
    # Strict, so that a mistyped variable is an error and not a silent gap in the page.
    jinja = SandboxedEnvironment(undefined=StrictUndefined, trim_blocks=True, keep_trailing_newline=True)
    try:
        return jinja.from_string(source).render(variables)
    except Exception as error:  # a template is a program, and can fail in any way
        names = ", ".join(variables)
        message = f"{error}. It is given: {names}. Until it is mended the built-in page is used."
        raise OrgosError(message, path, getattr(error, "lineno", None)) from None
