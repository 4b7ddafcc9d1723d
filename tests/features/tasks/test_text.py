"""A task's body, and values that are too long for its header."""

import pytest

PATH = "company/tasks/a.md"


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("---\ntitle: A  \npr: 3 # mine\n---\nOld\n", "---\ntitle: A  \npr: 3 # mine\n---\n# A\nNew\n"),
        ("\ufeff---\r\npr: 3\r\n---\r\nOld\r\n", "\ufeff---\r\npr: 3\r\n---\r\n# A\r\nNew\r\n"),
        ("---\ntitle: A\n---", "---\ntitle: A\n---\n# A\nNew\n"),
        ("Priority: high\n\nOld\n", "Priority: high\n\n# A\nNew\n"),
        ("Only a line\n", "# A\nNew\n"),
    ],
)
def test_a_new_body_leaves_the_header_as_it_was_written(office, before, after):
    office.write(PATH, before)
    office.act("founder", "task", "edit", "a", "--body", "# A\nNew")
    assert (office.root / PATH).read_bytes() == after.encode()
    assert office.events("task.edited")[-1]["note"] == "new text"


def test_a_heading_above_the_header_stays_there(office):
    office.write(PATH, "# A\n\nPriority: high\n\nOld\n")
    office.act("founder", "task", "edit", "a", "--body", "# A\n\nNew", "--priority", "low")
    assert office.read(PATH) == "# A\n\nPriority: low\n\nNew\n"


def test_a_body_that_would_be_read_as_a_header_changes_nothing(office):
    office.write(PATH, "Only a line\n")
    edit = ("task", "edit", "a", "--body", "Status: done\n\nA", "--priority", "low", "--as", "founder")
    assert "Edit the file" in office.refused(*edit)
    assert office.read(PATH) == "Only a line\n"


def test_nothing_is_cut_in_silence(office):
    title = "word " * 50 + "end"
    task = office.json("task", "add", title, "--body", "More")
    assert office.read(task["path"]).endswith(f"---\n{title}\n\nMore\n")
    for option, value, limit in (("--title", title, "200"), ("--release", "x" * 1001, "1,000")):
        refusal = office.refused("task", "edit", task["id"], option, value, "--as", "founder")
        assert f"limit of {limit} characters" in refusal
