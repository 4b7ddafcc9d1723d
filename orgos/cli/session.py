"""What a person's CLI is told when a session starts: `python -m orgos.cli.session ROOT ROLE`."""

import os
import sys

from orgos import app
from orgos.core.boot import steps
from orgos.core.company import Company
from orgos.core.reports import brief
from orgos.files import write
from orgos.files.errors import OrgosError

# Past 10,000 characters Claude Code shows a short preview in place of a hook's output.
LIMIT = 9_800
_CUT = "\n\n[Cut here. The rest is in the file that the first line names.]\n"


def opening(company: Company, role: str) -> str:
    """The role's boot, or with no role the brief. What does not fit is in a file that the first line names."""
    if role:
        with company.write() as tx:
            composed = steps.boot(tx, role)
        page, name = composed.text, composed.role
    else:
        with company.read() as snap:
            page, name = brief.compose(snap).text, "founder"
    if _units(page) <= LIMIT:
        return page
    path = company.own / "boots" / f"{name}.md"
    write.replace(path, page)
    notice = f"Only the start of this fits here. Before anything else, read the whole of it: {path}\n\n"
    room = 2 * (LIMIT - _units(notice) - len(_CUT))
    start = page.encode("utf-16-le", "replace")[:room].decode("utf-16-le", "ignore")
    return notice + start.rpartition("\n")[0] + _CUT


def _units(text: str) -> int:
    """The length as JavaScript counts it."""
    return len(text.encode("utf-16-le", "replace")) // 2


if __name__ == "__main__":
    try:
        print(opening(app.open_company(sys.argv[1]), os.environ.get("ORGOS_ROLE") or sys.argv[2]), end="")
    except OrgosError as error:  # a failing hook's words would not reach the model
        print(f"orgos could not boot this session. Tell the user: {error}")
