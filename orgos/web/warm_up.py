"""Doing at the start what would make a first visit slow: parsing files, folding the journal, indexing notes."""

from contextlib import suppress

from orgos.core.company import Company
from orgos.features.knowledge import find
from orgos.files import progress
from orgos.files.errors import OrgosError
from orgos.web import rendering, site
from orgos.web.address import Address


def warm_up(company: Company) -> None:
    """What cannot be read is left to the pages, which say why."""
    with progress.line() as show:
        show("indexing the notes")
        _index_notes(company)
        for address in _usual_addresses(company):
            show(f"preparing the page {address.path}")
            site.draw(company, address, version="")
        rendering.compile_templates()
        _index_notes(company)  # the runs that were exported just now, whose files were too fresh to trust


def _index_notes(company: Company) -> None:
    with suppress(OrgosError):
        # By keywords alone, since a search by meaning may have to fetch its model.
        find.search(company, "orgos", find.Options(semantic=False))


def _usual_addresses(company: Company) -> list[Address]:
    addresses = [Address(path, {}) for path in site.PAGES]
    with suppress(OrgosError), company.read() as snap:
        # What a role's page folds and imports is the same for every role.
        if role := next(iter(snap.team.roles), None):
            addresses.append(Address("/team", {"role": role}))
    return addresses
