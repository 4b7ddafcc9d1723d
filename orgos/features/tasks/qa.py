"""Strict QA: what in a report makes a pass impossible. What is unclear counts against the pass."""

import os
import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple
from unicodedata import normalize

from orgos.core.signals.reconcile import numbered
from orgos.core.state.snapshot import Snapshot
from orgos.core.state.transaction import Transaction
from orgos.files import text
from orgos.files.errors import OrgosError

FOLDER = "company/qa"
_LEVEL = r"(?<![a-z0-9])(?:p-?|priority )[012](?![a-z0-9])|severity ?[:|] ?(?:critical|blocker)"
_NOUN = r"(?: (?:findings?|issues?|bugs?|defects?|problems?))?"
_LEVELS = rf"p[0-4]s?(?:(?: ?[,/&] ?| or | and | nor |, or )p[0-4]s?){{0,4}}(?: \([a-z ]{{1,20}}\))?{_NOUN}"
# A word for nothing that ends its clause: "P1: none" is no finding, and "P1: none of the events load" is one.
_NONE = (
    r"(?:none(?: found| open| remain(?:ing)?| added| written)?|0|no|false|n/a|nothing|\[\]|无"
    r"|no (?:findings|issues)(?: found)?)(?= ?(?:$|[.,;|)](?!\d)|p\d))"
)
_DENIED = re.compile(
    rf"\b(?:no|zero|0|without|neither)(?: (?:open|new|remaining))? {_LEVELS}|{_LEVELS} ?[:=|–—(-]{{1,3}} ?{_NONE}"
)
_FIXED = re.compile(
    r"^(?:[-+] |\d+\. )?(?:\[x\]|(?:fixed|resolved):)|(?:[(\[|:–—]| -) ?(?:fixed|resolved)[)\]|. ]{0,4}$"
)
_UNFIXED = re.compile(
    r"\b(?:still|remains?|partly|partially|unfixed|unresolved|not (?:yet )?(?:fixed|resolved))\b"
)
_TESTS = r"(?:(?:unit|new|automated|regression|integration) )?(?:test coverage|tests?(?![a-z]))"
_NO_TESTS = re.compile(
    rf"(?<!no )(?<!not )\b(?:missing|lacks?|lacking|without(?: any)?|needs) {_TESTS}(?! ?[:|] ?{_NONE})"
    rf"|\b(?:no|0) {_TESTS}(?! (?:are |is |was |were )?(?:fail|missing|skipped|broke|error|gap))"
    rf"|(?<!no )\b{_TESTS} (?:are |is |were )?(?:still )?"
    rf"(?:missing|absent|lacking|not (?:added|written|included|present))(?! ?[:|] ?{_NONE})"
    rf"|(?<!missing )(?<!failing )(?<!failed )(?<!skipped )\b{_TESTS}(?: (?:present|added|included|written))?"
    rf" ?[:|?] ?(?:missing|absent|not |todo|❌|{_NONE})|\buntested\b"
)
_NOT_RUN = re.compile(
    r"(?:\b(?:not|never|cannot|unable to|without)|n['’]t) (?:yet |able to |been able to )?"
    r"(?:(?:re-?)?r[ua]n(?:ning)?|execut\w+|includ\w+|contain\w*|ha(?:ve|s)|add\w*|writ\w+|wrote|come with|find|see) "
    rf"(?:(?:any|the|a|its|of|all) ){{0,3}}{_TESTS}(?! (?:fail|error|gap|that fail))"
    rf"|(?<!no )\b{_TESTS}(?: suite)?(?: (?:are|is|was|were|have|has|had|could|can|did|do))?"
    r"(?: ?not| never|n['’]t) (?:yet )?(?:been |be )?(?:run|ran|executed|added|written|included|provided|exist)"
    rf"|\bskipped (?:the|all|running) (?:the )?{_TESTS}|\b(?:not|never) (?:been )?tested\b"
    rf"|(?<!no )(?<!\d )\b{_TESTS}(?::| were| was) skipped(?! ?[:=]? ?\d)|\btests?: ?0 (?:passed|run|ran)"
)
_FAILING = re.compile(
    r"(?<![\w.#-])[1-9]\d* (?:(?:\w+ )?tests? )?(?:(?:are|is|still|have) ){0,2}(?:fail(?:ed|ing|ures?|s)?)\b"
    r"(?! (?:login|attempt|request|payment|retr|upload))"
    r"|\b(?:passed|tests?)\b.{0,40}\b[1-9]\d* errors?(?= ?(?:$|[.,;|)]|in \d))"
    r"|\b(?:fail(?:ed|ures?|ing)?)(?: tests)? ?[:=|] ?[1-9]|^failed \S+::"
    rf"|(?<!no )(?<!\b0 )(?<!zero )(?<!none of the )\b{_TESTS}(?: suite)?(?: ?[:|] ?| )"
    r"(?:(?:are|is|were|still) ){0,2}"
    rf"(?:fail(?:s|ed|ing)?|red|broken|(?:do|does|did)(?: not|n['’]t) pass)\b(?! ?[:=|]? ?{_NONE})"
)
# A test that failed before the change is how a mend is shown.
_EARLIER = re.compile(
    r"\bfail\w*(?: tests?)? (?:before|without|previously|earlier|last time)\b[^.;]{0,80}\bpass|\bnow pass"
)
_SHARE = re.compile(r"\b(\d{1,9}) ?(?:/|of|out of) ?(\d{1,9}) (?:tests? )?pass")
_VERDICT = (
    r"(?:(?:qa|final|overall|test) ){0,2}"
    r"(?:verdict|results?|outcome|conclusion|recommendation|decision|status|overall|qa)"
)
_REJECTS = re.compile(
    rf"\W*(?:\d+\. )?{_VERDICT}(?: is)?\W+(?:qa )?(?:fail(?:s|ed|ure)?\b(?! ?[:=|] ?{_NONE})|reject|no.go\b|blocked"
    r"|not (?:pass|approved|ready)|(?:needs?|requests?) (?:changes|work)|changes (?:requested|required))"
    r"|\W*(?:qa )?(?:fail(?:ed)?|reject(?:ed)?)[^\w:]*$|\W*(?:do not|don['’]t) (?:merge|ship)\b"
)
_HEADING = re.compile(rf"#* ?(?:\d+\. )?(?:{_LEVELS}|(?:missing |failed |failing )?tests|{_VERDICT}):?")


class Report(NamedTuple):
    """A Markdown file in the company, or text that is to become one."""

    path: str = ""
    text: str = ""


def content(snap: Snapshot, report: Report) -> str:
    if report.path and not report.path.lower().endswith(text.MARKDOWN):
        raise OrgosError("is not a Markdown report. Write one, and end its name in .md.", report.path)
    found = snap.docs.text(report.path, text.MIB) if report.path else report.text
    if not found.strip():
        raise OrgosError("a verdict needs a Markdown report that says what was tried. Add --report FILE.md.")
    if len(found) > text.MIB:
        raise OrgosError("the report is over the limit of 1 MiB. Move the logs to a file of their own.")
    return found


def given(snap: Snapshot, name: str) -> Report:
    """The report that a command line names, from the current folder or else from the root."""
    file = Path(os.path.realpath(name if os.path.exists(name) else snap.root / name))
    if file.is_relative_to(snap.root) or file.suffix.lower() not in text.MARKDOWN:
        return Report(os.path.relpath(file, snap.root))
    return Report(text=text.read(Path(), name))


def keep(tx: Transaction, task: str, report: Report) -> str:
    """The report's path in the company."""
    if report.path:
        return os.path.relpath(tx.root / report.path, tx.root)
    return next(path for path in numbered(f"{FOLDER}/{task}.md") if tx.create(path, report.text))


def against_pass(snap: Snapshot, path: str) -> str:
    """Why the report at `path` cannot carry a pass, or ""."""
    try:
        require_clean(snap, Report(path))
    except OrgosError as error:
        return str(error)
    return ""


def require_clean(snap: Snapshot, report: Report) -> None:
    if found := list(objections(content(snap, report))):
        lines = "".join(f"\n  {objection}" for objection in found[:10])
        remedy = "Reject the task instead. A finding that has been mended is written '- [x] P1: ...'."
        raise OrgosError(f"a pass is impossible with {report.path or 'this report'}:{lines}\n{remedy}")


def objections(report: str) -> Iterator[str]:
    """Each open P1 or P2 finding, tests that are missing, not run or failing, and a rejection."""
    written = [(number, line) for number, line in enumerate(report.splitlines(), 1) if line.strip()]
    plain = [
        " ".join(re.sub(r"[*`]", "", normalize("NFKC", line).replace("_", " ")).casefold().split())
        for _, line in written
    ]
    judged = False  # with the heading above it
    for (number, line), words, following in zip(written, plain, [*plain[1:], "#"], strict=True):
        if judged or (_FIXED.search(words) and not _UNFIXED.search(words)):
            judged = False
            continue
        if _HEADING.fullmatch(words):  # what follows decides
            if not re.search(_LEVEL, words) and _fault(following):
                continue  # that line speaks for itself
            empty = following.startswith("#") and following.split()[0].count("#") <= words.count("#")
            words = f"{words.strip('#: ')}: {'none' if empty else following.lstrip('-+ ')}"
            judged = not empty and bool(_fault(words))
            line = f"{line} {following}" if judged else line
        if fault := _fault(words):
            yield f"line {number} {fault}: {text.one_line(line)}"
    if not any(re.search(r"\b(?:py)?tests?\b|测试", words) for words in plain):
        yield "it says nothing of tests. Add a line such as 'Tests: tests/test_feed.py, 12 passed'."


def _fault(words: str) -> str:
    if re.search(_LEVEL, _DENIED.sub("", words)):
        return "is a P1 or P2 finding"
    if _NO_TESTS.search(words) or _NOT_RUN.search(words):
        return "says that tests are missing or were not run"
    if _REJECTS.match(words):
        return "is a rejection"
    mended = _EARLIER.search(words) and not re.search(r"\b(?:still|but)\b", words)
    short = any(int(passed) < int(total) for passed, total in _SHARE.findall(words))
    return "says that tests fail" if short or (_FAILING.search(words) and not mended) else ""
