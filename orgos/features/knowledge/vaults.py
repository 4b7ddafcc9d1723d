"""Pulling vaults from git: the only thing that orgos ever does to one."""

from pathlib import Path
from typing import NamedTuple

from orgos.core.company import Company
from orgos.core.schedule.runs import Run
from orgos.features.knowledge import find
from orgos.files.errors import OrgosError
from orgos.files.git import git


class Pulled(NamedTuple):
    vault: str
    outcome: str  # updated, current, skipped or failed
    reason: str = ""


def pull(company: Company) -> list[Pulled]:
    """Fast-forward each vault that is a clone. One that fails is left as it was, and stops no other."""
    with company.read() as snap:
        snap.settings_file.need()
        vaults = snap.vaults
    return [Pulled(name, *_pull(company.root, folder)) for name, folder in vaults.items()]


def job(company: Company, run: Run) -> str:
    """Pull, then index, so that no agent's search has to wait for that."""
    pulled = pull(company)
    find.search(company, "", find.Options())
    return report(pulled)


def report(pulled: list[Pulled]) -> str:
    """A line for each vault, raised as an error if any failed."""
    lines = [f"{one.vault}: {one.outcome}{one.reason and f' ({one.reason})'}" for one in pulled]
    if any(one.outcome == "failed" for one in pulled):
        raise OrgosError("; ".join(sorted(lines, key=lambda line: ": failed" not in line)))
    return (
        "\n".join(lines) or "There are no vaults. Name them in company/company.yaml: vaults: {notes: ~/Notes}"
    )


def _pull(root: Path, folder: Path) -> tuple[str, str]:
    if not folder.is_dir():
        return "failed", f"{folder} is not a folder"
    top = next((place for place in (folder, *folder.parents) if (place / ".git").exists()), None)
    if top is None or root.is_relative_to(top):
        return "skipped", "it is not a git clone of its own"
    try:
        if not git(top, "remote"):
            return "skipped", "it has no remote"
        before = git(top, "rev-parse", "--revs-only", "HEAD")
        git(top, "pull", "--quiet", "--ff-only", "--no-rebase", "--no-autostash")
        return "current" if git(top, "rev-parse", "--revs-only", "HEAD") == before else "updated", ""
    except OrgosError as error:
        return "failed", str(error)
