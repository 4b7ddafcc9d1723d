"""Changing and filtering tasks."""

import re

import pytest


def task(office, name, keys=""):
    office.write(f"company/tasks/{name}.md", f"---\ntitle: {name}\n{keys}---\n")


def cards(web, **query):
    return sorted(re.findall(r'id="task-(\w+)"', web.page("/board", **query)))


def test_filters_agree_with_their_counts_and_a_closed_task_is_never_blocked(office, web):
    goal = "---\ntitle: Grow\nowner: cmo\nstart: 0\ntarget: 9\nby: 2026-06-30\n{}---\n"
    office.write("company/goals/grow.md", goal.format(""))
    office.write("company/goals/ads.md", goal.format("parent: grow\n"))
    task(office, "a", "assignee: cto\npriority: high\ngoal: grow\n")
    task(office, "b", "assignee: analyst\ndepends_on: a\ngoal: ads\n")
    task(office, "c", "status: cancelled\ndepends_on: a\n")
    assert [cards(web, **{"for": name}) for name in ("cto", "growth", "-")] == [["a"], ["b"], ["c"]]
    assert (cards(web, goal="grow"), cards(web, goal="ads")) == (["a", "b"], ["b"])
    assert (cards(web, priority="high"), cards(web, blocked="yes")) == (["a"], ["b"])
    assert "1 of 3 tasks" in web.page("/board", blocked="yes")
    assert web.page("/board").count(">blocked<") == 1
    assert ">blocked<" not in web.page("/board", task="c")


def test_a_move_has_the_workflows_refusals_and_is_refused_once_the_task_has_changed(office, web):
    task(office, "a", "assignee: cto\n")
    assert "cannot go to qa_pass" in web.page("/board", move="a", column="QA")
    task(office, "b", "status: pr_submitted\npr: 12\n")
    dropped = web.page("/board", move="b", column="Done")
    assert "done only after qa_pass" in dropped and " checked" not in dropped
    assert (
        "needs a pull request" in web.post("/do/task-move", data={"task": "a", "status": "pr_submitted"}).text
    )
    seen = re.search(r'name="seen" value="(\w+)"', web.page("/board", move="a"))[1]
    assert web.post("/do/task-move", data={"task": "a", "status": "approved", "seen": seen}).text.endswith(
        "Told cto."
    )
    assert (
        web.post("/do/task-move", data={"task": "a", "status": "cancelled", "seen": seen}).status_code == 409
    )
    assert office.json("task", "show", "a")["status"] == "approved"


@pytest.mark.parametrize("action", ["task-add", "task-edit"])
def test_a_long_title_is_refused_and_not_cut(office, web, action):
    task(office, "a")
    assert "the limit is 200" in web.do(action, status=400, task="a", title="x" * 201)
    assert [each["title"] for each in office.json("task", "list")] == ["a"]


def test_an_edit_writes_only_what_differs(office, web):
    task(office, "a", "assignee: CTO  # for now\n")
    web.do("task-edit", task="a", title="a", assignee="cto", priority="high")
    assert (
        office.read("company/tasks/a.md") == "---\ntitle: a\nassignee: CTO  # for now\npriority: high\n---\n"
    )


def test_a_move_has_a_field_for_the_branch_which_is_checked(office, web):
    task(office, "a")
    assert 'name="branch"' in web.page("/board", task="a")
    answer = web.post("/do/task-move", data={"task": "a", "status": "pr_submitted", "branch": "a b"})
    assert "not a branch's name" in answer.text
