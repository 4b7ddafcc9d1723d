"""Pulling vaults from git: the only thing that orgos ever does to one."""

from pathlib import Path
from typing import Literal, NamedTuple

from orgos.core.company import Company
from orgos.features.knowledge import find
from orgos.files.errors import OrgosError
from orgos.files.git import git


class Pulled(NamedTuple):
    vault: str
    outcome: Literal["updated", "current", "skipped", "failed"]
    reason: str = ""

    def __str__(self) -> str:
        reason = f" ({self.reason})" if self.reason else ""
        return f"{self.vault}: {self.outcome}{reason}"


def pull(company: Company) -> list[Pulled]:
    """Fast-forward each vault that is a clone. One that fails is left as it was, and stops no other."""
    with company.read() as snap:
        # A broken company.yaml must be an error, and not read as "no vaults".
        snap.settings_file.need()
        vaults = snap.vaults
    return [_pull_vault(company.root, name, folder) for name, folder in vaults.items()]


def pull_and_index(company: Company) -> str:
    """The kb-pull job. It indexes too, so that no agent's search has to wait for that."""
    pulled = pull(company)
    find.search(company, "", find.Options())  # any search brings the index up to date
    return report(pulled)


def report(pulled: list[Pulled]) -> str:
    """A line for each vault, raised as an error if any failed."""
    if not pulled:
        return "There are no vaults. Name them in company/company.yaml: vaults: {notes: ~/Notes}"
    failed = [vault for vault in pulled if vault.outcome == "failed"]
    others = [vault for vault in pulled if vault.outcome != "failed"]
    if failed:
        raise OrgosError("; ".join(map(str, failed + others)))
    return "\n".join(map(str, pulled))


def _pull_vault(root: Path, name: str, folder: Path) -> Pulled:
    if not folder.is_dir():
        return Pulled(name, "failed", f"{folder} is not a folder")
    clone = next((place for place in (folder, *folder.parents) if (place / ".git").exists()), None)
    # Pulling a repository that holds the company would change the company's own files.
    if clone is None or root.is_relative_to(clone):
        return Pulled(name, "skipped", "it is not a git clone of its own")
    try:
        if not git(clone, "remote"):
            return Pulled(name, "skipped", "it has no remote")
        before = _head(clone)
        # The flags overrule the user's git settings, which could merge, rebase or stash their notes.
        git(clone, "pull", "--quiet", "--ff-only", "--no-rebase", "--no-autostash")
        return Pulled(name, "current" if _head(clone) == before else "updated")
    except OrgosError as error:
        return Pulled(name, "failed", str(error))


def _head(clone: Path) -> str:
    return git(clone, "rev-parse", "--revs-only", "HEAD")
