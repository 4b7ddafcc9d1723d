"""Bringing this clone in step with the other machines."""

from orgos.core.company import Company
from orgos.features.sync import exchange, is_shared
from orgos.files.errors import OrgosError
from orgos.web.forms import Action, Form


def sync(company: Company, form: Form) -> str:
    form.require("machine")  # it has no other field, and an empty form must start nothing
    if not is_shared(company.root):
        raise OrgosError("this company is on one machine. To share it: orgos sync")
    return "\n".join(exchange.describe(exchange.sync(company)))


ACTIONS: dict[str, Action] = {"sync": sync}
