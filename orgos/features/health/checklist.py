"""Whether a heartbeat's checklist has anything on it. In doubt it has: a launch costs less than a missed check."""

import re

from orgos.files import header
from orgos.files.errors import OrgosError

_SCAFFOLDING = r"""(?xm)
    <!--[\s\S]*?--> | %%[\s\S]*?%%               # comments, in HTML and as Obsidian writes them
    | ^[ \t]* \[(//|comment)\]:.*                # and as a link that nothing uses
    | ^[ \t]* \#(?!\d).*                         # headings and comments, but not `#12 is still open?`
    | ^.+ \n ={3,} [ \t]*$                       # an underlined heading
    | ^[ \t]* (`{3,}|~{3,}) [ \t]* [\w-]* [ \t]*$    # a code fence, with its language
    | ^[ \t]* \d+[.)] [ \t]* (\[\ ?\])? [ \t]*$      # an empty numbered item
    | ^tasks: [ \t]* (\[\])? [ \t]*$                 # OpenClaw's list of tasks, with none
    | ^-\ \[Heartbeat\ config\]\(/gateway/\S+\)$     # a link that OpenClaw's template had
"""
# OpenClaw's own keys for a check.
_TASK_KEYS = r"(?m)^[ \t-]*(tasks|checks|prompt):"


def is_empty(content: str) -> bool:
    return not re.search(r"\w", re.sub(_SCAFFOLDING, "", _without_header(content)))


def _without_header(content: str) -> str:
    try:
        parts = header.split(content, "")
    except OrgosError:
        return content
    # Between two rules there may just as well be a list.
    is_header = re.match(r"(#.*\n|\s)*[\w-]+:", parts.header) and not re.search(_TASK_KEYS, parts.header)
    return parts.body if is_header else content
