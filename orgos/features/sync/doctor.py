"""What `orgos doctor` says of the git repository."""

from orgos.core.company import Company
from orgos.core.state.snapshot import JOURNAL
from orgos.features.doctor.findings import Finding, Status
from orgos.features.sync import is_shared, report
from orgos.features.sync.git import OR_NOT_FOUND, Git
from orgos.files import text
from orgos.files.errors import OrgosError


def check_git(company: Company) -> list[Finding]:
    with company.read() as snap:
        warnings = [Finding("git", "warning", warning) for warning in report.warnings(snap)]
    return [*warnings, _check_repository(company)]


def _check_repository(company: Company) -> Finding:
    # One machine works without a repository or a remote. A company that several share does not.
    status_if_missing: Status = "error" if is_shared(company.root) else "warning"
    try:
        git = Git(company.root, company.machine)
        remotes = git.run("remote").split()
        branch = git.run("branch", "--show-current")
        unmerged = git.fields("diff", "-z", "--name-only", "--diff-filter=U", "--", ".")
        changed = git.fields("status", "-z", "--porcelain", "--no-renames", "--", ".")
        journal_is_ignored = git.run("check-ignore", "--", f"{JOURNAL}/machine/month.jsonl", ok=OR_NOT_FOUND)
    except OrgosError as error:
        return Finding("git", status_if_missing, str(error))
    if unmerged:
        return Finding("git", "error", f"a merge is unfinished in {unmerged[0]}. See: git status")
    if journal_is_ignored:
        message = f"{JOURNAL} is ignored, so a clone would forget all that happened. Mend .gitignore."
        return Finding("git", "error", message)
    if not branch:
        return Finding("git", "warning", "HEAD is on no branch. See: git status")
    if not remotes:
        return Finding("git", status_if_missing, "no remote holds a copy. Run: git remote add origin URL")
    return Finding("git", "ok", f"on {branch}, with {text.count(len(changed), 'uncommitted change')}.")
