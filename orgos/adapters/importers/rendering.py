"""The text of an imported role or task."""

from orgos.adapters.importers import secrets
from orgos.adapters.importers.bundle import Bundle, Header
from orgos.files import header

_LONGEST_HEADER_VALUE = 8000


def without_secrets(content: str, bundle: Bundle) -> str:
    if len(content) < secrets.SHORTEST:
        return content
    return secrets.scrubbed(content, bundle.secrets)


def render(fields: Header, body: str, key: str, bundle: Bundle) -> str:
    """The whole file, without secrets. A value that is too long for a header becomes a section of the body."""
    short_fields: Header = {}
    for name, value in fields.items():
        # Value by value, so that taking a secret out cannot break the header.
        cleaned = without_secrets(value, bundle) if isinstance(value, str) else value
        if isinstance(cleaned, str) and len(cleaned) > _LONGEST_HEADER_VALUE:
            body += f"\n\n## {name.capitalize()}\n\n{cleaned}"
        else:
            short_fields[name] = cleaned
    budget = short_fields.pop("budget", None)
    page = header.render(short_fields | {"imported_from": key}, without_secrets(body, bundle))
    if budget:
        # `render` would quote a mapping as text. As Python prints this one, it is YAML too.
        return page.replace("\nimported_from: ", f"\nbudget: {budget}\nimported_from: ", 1)
    return page
