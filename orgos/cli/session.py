"""What a person's CLI is told when a session starts: `python -m orgos.cli.session ROOT ROLE`."""

# This module's name and arguments are fixed: `orgos gate install` has written them into people's settings.

import os
import sys

from orgos.core.boot import steps
from orgos.core.company import Company
from orgos.core.reports import brief
from orgos.core.state.roles import FOUNDER
from orgos.files import write
from orgos.files.errors import OrgosError
from orgos.opening import open_company

# Past 10,000 characters Claude Code shows a short preview in place of a hook's output.
LIMIT = 9_800
_BYTES_A_UNIT = 2  # of UTF-16
_CUT = "\n\n[Cut here. The rest is in the file that the first line names.]\n"


def opening(company: Company, role: str) -> str:
    """The role's boot, or with no role the brief. What does not fit is in a file that the first line names."""
    if role:
        with company.write() as tx:
            composed = steps.boot(tx, role)
        page = composed.text
        name = composed.role
    else:
        with company.read() as snap:
            page = brief.compose(snap).text
        name = FOUNDER
    if _length(page) <= LIMIT:
        return page
    path = company.own / "boots" / f"{name}.md"
    write.replace(path, page)
    notice = f"Only the start of this fits here. Before anything else, read the whole of it: {path}\n\n"
    room = LIMIT - _length(notice) - len(_CUT)
    return notice + _first_lines(page, room) + _CUT


def _first_lines(page: str, room: int) -> str:
    """The whole lines that fit in that length."""
    start = page.encode("utf-16-le", "replace")[: room * _BYTES_A_UNIT].decode("utf-16-le", "ignore")
    return start.rpartition("\n")[0]


def _length(text: str) -> int:
    """The length as JavaScript counts it."""
    return len(text.encode("utf-16-le", "replace")) // _BYTES_A_UNIT


if __name__ == "__main__":
    root, installed_role = sys.argv[1:3]
    try:
        print(opening(open_company(root), os.environ.get("ORGOS_ROLE") or installed_role), end="")
    except OrgosError as error:  # a failing hook's words would not reach the model
        print(f"orgos could not boot this session. Tell the user: {error}")
