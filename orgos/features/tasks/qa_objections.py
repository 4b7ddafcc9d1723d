"""Strict QA: what in a report makes a pass impossible. What is unclear counts against the pass."""

import re
from collections.abc import Iterator
from unicodedata import normalize

from orgos.files import text

# All of these patterns are for a line as `_plain` gives it: in lower case, with single spaces and no emphasis.

# Findings. Any mention of a serious one counts, unless the line denies it or marks it as fixed.
_SERIOUS = r"(?<![a-z0-9])(?:p-?|priority )[012](?![a-z0-9])|severity ?[:|] ?(?:critical|blocker)"
_FINDINGS = r"(?: (?:findings?|issues?|bugs?|defects?|problems?))?"
_LEVELS = (
    rf"p[0-4]s?(?:(?: ?[,/&] ?| or | and | nor |, or )p[0-4]s?){{0,4}}(?: \([a-z ]{{1,20}}\))?{_FINDINGS}"
)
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

# Tests that are missing, were not run, or fail. Each look-around spares a denial, such as "no missing tests".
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
_FAILED_EARLIER = re.compile(
    r"\bfail\w*(?: tests?)? (?:before|without|previously|earlier|last time)\b[^.;]{0,80}\bpass|\bnow pass"
)
_PASSED_OF_TOTAL = re.compile(r"\b(\d{1,9}) ?(?:/|of|out of) ?(\d{1,9}) (?:tests? )?pass")

# Rejections, such as "Verdict: fail", a lone "FAIL" and "Do not merge".
_VERDICT = (
    r"(?:(?:qa|final|overall|test) ){0,2}"
    r"(?:verdict|results?|outcome|conclusion|recommendation|decision|status|overall|qa)"
)
_REJECTS = re.compile(
    rf"\W*(?:\d+\. )?{_VERDICT}(?: is)?\W+(?:qa )?(?:fail(?:s|ed|ure)?\b(?! ?[:=|] ?{_NONE})|reject|no.go\b|blocked"
    r"|not (?:pass|approved|ready)|(?:needs?|requests?) (?:changes|work)|changes (?:requested|required))"
    r"|\W*(?:qa )?(?:fail(?:ed)?|reject(?:ed)?)[^\w:]*$|\W*(?:do not|don['’]t) (?:merge|ship)\b"
)

# A line that only names a subject, such as "## P1 findings". The line below it says the rest.
_HEADING = re.compile(rf"#* ?(?:\d+\. )?(?:{_LEVELS}|(?:missing |failed |failing )?tests|{_VERDICT}):?")
_MENTIONS_TESTS = re.compile(r"\b(?:py)?tests?\b|测试")


def objections(report: str) -> Iterator[str]:
    """Each open P1 or P2 finding, tests that are missing, not run or failing, and a rejection."""
    lines = [(number, line) for number, line in enumerate(report.splitlines(), start=1) if line.strip()]
    plain_lines = [_plain(line) for _, line in lines]
    lines_below = [*plain_lines[1:], "#"]  # the report's end closes a section as a heading would
    quoted_with_heading = False  # so that a line which was reported with its heading is not reported again
    for (number, line), plain, below in zip(lines, plain_lines, lines_below, strict=True):
        if quoted_with_heading or _is_marked_fixed(plain):
            quoted_with_heading = False
            continue
        quote = line
        if _HEADING.fullmatch(plain):
            fault = _heading_fault(plain, below)
            quoted_with_heading = bool(fault) and not _is_empty_section(plain, below)
            if quoted_with_heading:
                quote = f"{line} {below}"
        else:
            fault = _fault(plain)
        if fault:
            yield f"line {number} {fault}: {text.one_line(quote)}"
    if not any(map(_MENTIONS_TESTS.search, plain_lines)):
        yield "it says nothing of tests. Add a line such as 'Tests: tests/test_feed.py, 12 passed'."


def _plain(line: str) -> str:
    # NFKC turns full-width letters and colons into plain ones. `qa_fail` becomes two words.
    unemphasised = re.sub(r"[*`]", "", normalize("NFKC", line).replace("_", " "))
    return " ".join(unemphasised.casefold().split())


def _is_marked_fixed(line: str) -> bool:
    return bool(_FIXED.search(line)) and not _UNFIXED.search(line)


def _is_empty_section(heading: str, below: str) -> bool:
    """Whether the next line is another heading, and no deeper one."""
    return below.startswith("#") and below.split(maxsplit=1)[0].count("#") <= heading.count("#")


def _heading_fault(heading: str, below: str) -> str:
    """A heading is read with the line below it as one line: "P1 findings: none"."""
    if not re.search(_SERIOUS, heading) and _fault(below):
        return ""  # that line speaks for itself, in its turn
    content = "none" if _is_empty_section(heading, below) else below.lstrip("-+ ")
    return _fault(f"{heading.strip('#: ')}: {content}")


def _fault(line: str) -> str:
    """What is wrong with a line, or ""."""
    # Denials are cut out, not skipped with their line: "no P1, but one P2" still has a finding.
    if re.search(_SERIOUS, _DENIED.sub("", line)):
        return "is a P1 or P2 finding"
    if _NO_TESTS.search(line) or _NOT_RUN.search(line):
        return "says that tests are missing or were not run"
    if _REJECTS.match(line):
        return "is a rejection"
    if _says_tests_fail(line):
        return "says that tests fail"
    return ""


def _says_tests_fail(line: str) -> bool:
    if any(int(passed) < int(total) for passed, total in _PASSED_OF_TOTAL.findall(line)):
        return True
    is_mended = _FAILED_EARLIER.search(line) and not re.search(r"\b(?:still|but)\b", line)
    return bool(_FAILING.search(line)) and not is_mended
