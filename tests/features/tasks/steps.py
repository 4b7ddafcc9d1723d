"""Short ways to say what the tests of tasks keep saying."""

CLEAN = "# QA\nNo P1 or P2 findings.\n\nTests: tests/test_feed.py, 12 passed.\n"
FLAWED = "# QA\n- P1: the feed loses events after midnight.\n\nTests: 3 added.\n"


def add(office, title="Feed", *options):
    return office.json("task", "add", title, *options)["id"]


def do(office, role, *arguments):
    return office.json("task", *arguments, "--as", role)


def refused(office, role, *arguments):
    return office.refused("task", *arguments, "--as", role)


def show(office, key):
    return office.json("task", "show", key)


def ready(office, *options):
    return [task["id"] for task in office.json("task", "ready", *options)]


def told(office):
    """Every signal so far as (type, recipients), in the order of sending."""
    met = [event for event in office.events() if event["event"] in ("signal.met", "signal.handoff")]
    return [(event["type"], *event["to"]) for event in met]


def submitted(office, pr="7", *options):
    key = add(office, "Feed", "--assignee", "cto", *options)
    do(office, "cto", "move", key, "pr_submitted", "--pr", pr)
    return key


def verdict(office, key, status, report, name="qa.md"):
    office.write(name, report)
    return office.run("task", "move", key, status, "--report", name, "--as", "qa", code=None)
