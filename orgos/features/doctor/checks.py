"""Gathering the findings: those on the files and the runners, and each feature's own."""

from orgos.core.company import Company
from orgos.core.reports import check
from orgos.core.state.snapshot import Snapshot
from orgos.features.doctor import machine, runners
from orgos.features.doctor.extension import DoctorFeature
from orgos.features.doctor.findings import Finding
from orgos.files import text

_SUBJECT_ORDER = ("files", "scheduler", "runner", "gate", "channel", "git")


def examine(company: Company) -> list[Finding]:
    with company.read() as snap:
        findings = [_check_files(snap), *runners.check_runners(snap), *machine.check_machine(snap)]
        features = snap.features.listed
    # Outside the snapshot, since some checks start a program that opens the company itself.
    for feature in features:
        if isinstance(feature, DoctorFeature):
            findings += feature.doctor_findings(company)
    # That a runner's program was found is no news once it turns out that it cannot work.
    broken = {
        finding.name for finding in findings if finding.subject == "runner" and finding.status == "error"
    }
    findings = [finding for finding in findings if finding.status != "ok" or finding.name not in broken]
    return sorted(findings, key=_rank)


def _rank(finding: Finding) -> int:
    if finding.subject in _SUBJECT_ORDER:
        return _SUBJECT_ORDER.index(finding.subject)
    return len(_SUBJECT_ORDER)


def _check_files(snap: Snapshot) -> Finding:
    problems = snap.memo(check.problems)
    if not problems:
        return Finding("files", "ok", f"{text.count(len(snap.team.roles), 'role')}, and no problems.")
    errors = sum(problem.severity == "error" for problem in problems)
    warnings = len(problems) - errors
    message = f"{text.count(errors, 'error')}, {text.count(warnings, 'warning')}. See: orgos check"
    return Finding("files", "error" if errors else "warning", message)
