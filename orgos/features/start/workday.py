"""Some work after the demo's story, so that its dashboard has a board and a conversation to show."""

import shlex
from collections.abc import Iterator
from pathlib import Path

from orgos.files import header, write

_FILES = {
    "company/deliverables/calendar-feed.md": """\
# A calendar feed

Eleven organisers asked for one this week. Serve each group's events as iCalendar, cached for five minutes.

```python
def feed(group: Group) -> Calendar:
    # Calendars drop an event whose id changes, so the id never depends on its title.
    return Calendar(Entry(uid=event.id, start=event.start) for event in group.upcoming(limit=200))
```
""",
    "company/qa/calendar-feed.md": """\
# Rejected

All-day events end a day early. The end is exclusive:

```diff
-end = event.last_day
+end = event.last_day + timedelta(days=1)
```
""",
}
# Each with the state that it is in before the commands below.
_TASKS: dict[str, dict[str, object]] = {
    "calendar-feed": {
        "title": "A calendar feed for each group",
        "status": "ci_passed",
        "priority": "high",
        "assignee": "cto",
        "proposal": "company/deliverables/calendar-feed.md",
    },
    "import-link": {"title": "Import an event from a link", "status": "done", "assignee": "cto"},
    "redirects": {"title": "Follow redirects in imports", "status": "pr_submitted", "assignee": "cto"},
    "import-post": {"title": "Write the post about imports", "status": "approved", "assignee": "writer"},
    "feed-post": {"title": "Announce the feed", "status": "approved", "depends_on": ["calendar-feed"]},
    "sponsor-page": {"title": "A page for sponsors", "status": "pending", "priority": "low"},
}
_COMMANDS = (
    "tick",
    "boot qa",
    "task move calendar-feed qa_fail --report {report} --as qa",
    "boot writer",
    "task claim import-post --as writer",
    "boot cto",
    "signal send --to founder --title 'May I put the feed before the redirects?' --as cto"
    " --body 'QA sent the feed back, and only **3%** of imports meet a redirect.'",
)


def write_files(root: Path) -> None:
    tasks = {f"company/tasks/{name}.md": header.render(keys, "") for name, keys in _TASKS.items()}
    for path, content in (_FILES | tasks).items():
        write.create(root / path, content)


def commands(root: Path) -> Iterator[list[str]]:
    """The arguments of each orgos command that is to follow, once the files are written."""
    report = shlex.quote(str(root / "company/qa/calendar-feed.md"))
    for command in _COMMANDS:
        yield [*shlex.split(command.format(report=report)), "--root", str(root)]
