"""Team: the org chart, and a card for each role."""

from typing import NamedTuple, TypedDict

from orgos.core.company import Company
from orgos.core.state.roles import FOUNDER, Team
from orgos.features.brakes.state import ALL, Brake, active_brakes
from orgos.files.errors import Problem
from orgos.web import warm_signals
from orgos.web.address import Address, Paged
from orgos.web.pages import role as role_page
from orgos.web.pages import role_card
from orgos.web.pages.role_card import Card
from orgos.web.pages.runs import job_faults
from orgos.web.rendering import Frame, Page

_CARDS_A_PAGE = 60


class Node(NamedTuple):
    """Of the org chart."""

    id: str
    reports: list["Node"]


class _Values(TypedDict):
    cards: dict[str, Card]
    faults: Paged[Problem]
    shown: Paged[str]
    chart: Node
    has_runner: bool
    company_brakes: list[Brake]


def read_page(company: Company, here: Address) -> Page:
    if here["role"]:
        return role_page.read_page(company, here)
    with warm_signals.read(company) as snap:
        roles = _by_department(snap.team)
        values = _Values(
            cards=role_card.cards(snap),
            faults=here.paged_problems(job_faults(snap)),
            shown=here.paged(roles, _CARDS_A_PAGE),
            chart=_org_chart(snap.team, roles),
            has_runner=bool(snap.settings.runners) or not snap.configured,
            company_brakes=[brake for brake in active_brakes(snap).values() if ALL in brake.targets],
        )
        return Page("team.html", Frame(snap), values)


def _by_department(team: Team) -> list[str]:
    """Every role's id. Those in no department come first."""
    in_departments = [role for name in sorted(team.departments) for role in team.department(name)]
    return [role for role in team.roles if role not in in_departments] + in_departments


def _org_chart(team: Team, roles: list[str]) -> Node:
    nodes = {name: Node(id=name, reports=[]) for name in (FOUNDER, *roles)}
    for role in roles:
        # A role with no boss, or in a circle of bosses, stands under the founder.
        is_in_circle = role in team.chain(role)
        boss = FOUNDER if is_in_circle else team.boss(role) or FOUNDER
        if boss in nodes:
            nodes[boss].reports.append(nodes[role])
    return nodes[FOUNDER]
