"""The brief's own remedies, goals' values, and being away."""

from orgos.core.company import Company
from orgos.core.reports import dismissing
from orgos.core.state.roles import FOUNDER
from orgos.features.away import absence, leaving, wording
from orgos.features.goals import tracking
from orgos.features.goals import wording as goal_wording
from orgos.features.knowledge import lessons
from orgos.web import seen
from orgos.web.address import link
from orgos.web.forms import Action, Done, Form


def dismiss(company: Company, form: Form) -> str:
    with company.act(FOUNDER) as tx:
        names = dismissing.dismiss(tx, (form.require("name"),))
    return f"Dismissed {', '.join(names)}."


def revert_lesson(company: Company, form: Form) -> str:
    with company.act(FOUNDER) as tx:
        change = lessons.revert(tx, form.require("lesson"))
    return f"Took back that change to the lessons of {change.role}."


def report_goal(company: Company, form: Form) -> str:
    with company.act(FOUNDER) as tx:
        goal = tracking.report(tx, form.require("goal"), form.require("value"))
        return f"{goal.title}: {goal.state}, {goal_wording.explanation(tx, goal)}."


def leave(company: Company, form: Form) -> str:
    with company.act(FOUNDER) as tx:
        form.require_unchanged("your absence", seen.of_absence(tx))
        leaving.leave(tx, form.require("until"), form["deputy"])
        return wording.for_founder(tx)


def come_back(company: Company, form: Form) -> Done:
    with company.act(FOUNDER) as tx:
        form.require_unchanged("your absence", seen.of_absence(tx))
        path = leaving.come_back(tx).path
        away = absence.latest(tx)
        assert away, "`come_back` raises where there was none"
        account = link("/", since=tx.iso(away.since))
    return Done(message=f"Welcome back. This account is also saved as {path}.", go_to=f"{account}#brief")


ACTIONS: dict[str, Action] = {
    "dismiss": dismiss,
    "revert-lesson": revert_lesson,
    "report-goal": report_goal,
    "away": leave,
    "come-back": come_back,
}
