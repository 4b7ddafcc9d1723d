"""Running a checklist on a piece of work. Call these outside any `with company...` block."""

import os
from pathlib import Path

from orgos.core.company import Company
from orgos.core.state import alerts
from orgos.core.state.snapshot import Snapshot
from orgos.features.deliverables import checklist, judging, requirements, results, scoring
from orgos.features.deliverables.checklist import Checklist
from orgos.features.deliverables.results import Result, Work
from orgos.files import header, text
from orgos.files.errors import OrgosError

SIZE_LIMIT = text.MIB // 4


def read_work(root: Path, file: str) -> Work:
    """The work in a file, without any header, which is about the work and no part of it."""
    content = text.read(Path(), file, SIZE_LIMIT)
    return Work(
        text=header.split(content, file).body,
        path=os.path.relpath(os.path.realpath(file), root),
        file_digest=text.digest(content),
    )


def run(
    company: Company, identity: str | None, work: Work, *, name: str = "", dry_run: bool = False
) -> Result:
    """Judge the work. The result is journalled only for the actor's own checklist, and not in a dry run."""
    with company.read() as snap:
        actor = _acting_role(snap, identity)
        own = requirements.checklist_of(snap, actor)
        name = requirements.checklist_name(name) or own
        if not name:
            raise _no_checklist_error(snap, actor)
        rules = checklist.load(snap, name)
        is_waived = results.is_waived(snap, actor, work)
    is_trial = dry_run or name != own
    alert_name = f"checklist-{name}"

    # No lock is held from here until the result is known, since a score command may take minutes.
    result = Result(checklist=name, work=work, failures=[], clears=rules.clears)
    try:
        if not is_waived:  # a text that the founder has accepted passes unjudged
            result = _judged(company.root, rules, result)
    except OrgosError as error:  # its score command is broken
        message = f"The checklist {name} can pass nothing: {error}."
        if not is_trial:
            with company.act(identity) as tx:
                alerts.raise_alert(tx, alert_name, message)
        raise OrgosError(f"{message} That is not counted against the work.") from None
    if not is_trial:
        with company.act(identity) as tx:
            results.record(tx, result)
            alerts.clear(tx, alert_name)
    return result


def _acting_role(snap: Snapshot, identity: str | None) -> str:
    """Who acts, or "" for nobody, where there is no transaction to say."""
    name = identity or os.environ.get("ORGOS_ROLE")
    return snap.team.person(name) if name else ""


def _no_checklist_error(snap: Snapshot, actor: str) -> OrgosError:
    who = actor or "no role is acting, and so this"
    known = ", ".join(requirements.checklist_names(snap)) or f"there is none in {requirements.CHECKLISTS}/"
    return OrgosError(f"{who} has no checklist. Add --name ({known}).")


def _judged(root: Path, rules: Checklist, result: Result) -> Result:
    """The result, with its failures and its score."""
    failures = judging.failures(rules, result.work.text)
    if not rules.score:
        return result._replace(failures=failures)
    score, remarks = scoring.score(root, rules.score, result.work.text)
    if score < rules.score.min:
        failures.append(f"score: {score:g}, and the least is {rules.score.min:g}. {remarks}".strip())
    return result._replace(failures=failures, score=score)
