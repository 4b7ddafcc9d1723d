"""Running a checklist on a piece of work. Call these outside any `with company...` block."""

import os
from pathlib import Path

from orgos.core.company import Company
from orgos.core.state import alerts
from orgos.features.deliverables import checklist, judging, requirements, results
from orgos.features.deliverables.results import Result, Work
from orgos.files import header, text
from orgos.files.errors import OrgosError

LIMIT = text.MIB // 4


def read_work(root: Path, file: str) -> Work:
    """A header in the file is about the work, and no part of it."""
    content = text.read(Path(), file, LIMIT)
    return Work(
        header.split(content, file).body, os.path.relpath(os.path.realpath(file), root), text.digest(content)
    )


def run(company: Company, identity: str | None, work: Work, name: str = "", dry_run: bool = False) -> Result:
    """By the actor's own checklist, whose result is journalled; by any other it is only a trial."""
    with company.read() as snap:
        actor = snap.team.person(given) if (given := identity or os.environ.get("ORGOS_ROLE")) else ""
        own = requirements.keys(snap, actor).need().checklist
        if not (name := requirements.checklist_name(name) or own):
            known = ", ".join(requirements.checklists(snap)) or f"there is none in {requirements.CHECKLISTS}/"
            raise OrgosError(
                f"{actor or 'no role is acting, and so this'} has no checklist. Add --name ({known})."
            )
        rules, trial = checklist.load(snap, name), dry_run or name != own
        waived = results.is_waived(snap, actor, work)
    result = Result(name, work, [] if waived else judging.failures(rules, work.text), None, rules.clears)
    if rules.score and not waived:
        try:
            score, remarks = judging.score(company.root, rules.score, work.text)
        except OrgosError as error:
            message = f"The checklist {name} can pass nothing: {error}."
            if not trial:
                with company.act(identity) as tx:
                    alerts.raise_alert(tx, f"checklist-{name}", message)
            raise OrgosError(f"{message} That is not counted against the work.") from None
        if score < rules.score.min:
            result.failures.append(
                f"score: {score:g}, and the least is {rules.score.min:g}. {remarks}".strip()
            )
        result = result._replace(score=score)
    if not trial:
        with company.act(identity) as tx:
            results.record(tx, result)
            alerts.clear(tx, f"checklist-{name}")
    return result
