"""Agent Companies packages, and what holds for every import."""

import pytest

from tests.adapters.importers.reading import errors, everything, items, team
from tests.office import Office

PACKAGE = {
    "COMPANY.md": """\
        ---
        name: Tide Works
        slug: tide
        description: Tables of tides: for small harbours
        license: MIT
        authors:
          - name: A. Writer
        goals:
          - Cover every harbour
        ---
        Work flows from the chief down.
        """,
    "LICENSE": "MIT License\n",
    "logo.png": b"\x89PNG\xff",
    "agents/ceo/AGENTS.md": "---\nname: CEO\nreportsTo: null\nskills: []\n---\nYou lead.\n",
    "agents/cto/AGENTS.md": "---\nname: CTO\nreportsTo: ceo\nskills:\n  - charts\n---\nYou chart.\n",
    "agents/cto/SOUL.md": "Be exact.\n",
    "agents/cto/HEARTBEAT.md": "- Read the gauges\n",
    "agents/deckhand/AGENTS.md": "You have no header.\n",
    "teams/growth/TEAM.md": """\
        ---
        manager: ../../agents/cto/AGENTS.md
        includes:
          - ../../agents/deckhand/AGENTS.md
          - ../../skills/charts/SKILL.md
        ---
        The team that measures.
        """,
    "skills/charts/SKILL.md": "---\nname: charts\n---\nDraw to scale.\n",
    "skills/charts/references/scales.md": "1:1000\n",
    "skills/charts/.env": "KEY=from-the-env-file\n",
    "projects/launch/tasks/survey/TASK.md": "---\nname: Survey: the bay\nassignee: cto\npriority: high\n---\n",
    "tasks/weekly/TASK.md": "---\nname: Weekly\nassignee: cto\nrecurring: true\n---\nReport.\n",
    "tasks/older/TASK.md": """\
        ---
        name: Older
        assignee: ceo
        schedule:
          timezone: Europe/Oslo
          recurrence: {frequency: weekly, weekdays: [monday, friday], time: {hour: 9, minute: 30}}
        ---
        Look back.
        """,
    ".paperclip.yaml": """\
        agents:
          cto:
            budgetMonthlyCents: 2550
            adapter:
              type: codex_local
              config: {model: big, timeoutSec: 600, command: /bin/own-cli, dangerouslyBypassApprovalsAndSandbox: true}
            runtime: {heartbeat: {enabled: true, intervalSec: 7200}}
            inputs: {env: {GH_TOKEN: {kind: secret, default: very-private}}}
        routines:
          weekly:
            triggers:
              - {kind: schedule, cronExpression: "0 9 * * 1", timezone: America/Chicago}
              - {kind: webhook}
        """,
}


@pytest.fixture
def package(source):
    return source("packages/tide-works", PACKAGE)


def test_a_package_starts_a_company_that_passes_check_and_boots(tmp_path, monkeypatch, package):
    new = Office(tmp_path / "new", monkeypatch)
    result = new.json("import", package.parent, "--root", new.root)
    assert result["started"]
    assert team(new) == {"ceo": (None, None), "cto": ("growth", "ceo"), "deckhand": ("growth", "cto")}
    assert errors(new) == []
    boot = new.run("boot", "cto").out
    for words in ("You chart.", "Be exact.", "The team that measures.", "Cover every harbour", "chief down"):
        assert words in boot
    assert "You have no header." in new.run("boot", "deckhand").out
    role = new.read("roles/growth/cto.md")
    assert all(line in role for line in ("license: MIT", "author: A. Writer", "skills: [charts]", "25.5"))
    assert new.read("company/imports/tide/LICENSE") == "MIT License\n"


def test_every_file_is_accounted_for(office, package):
    result = office.json("import", package)
    assert {item["source"] for item in result["items"]} >= PACKAGE.keys()
    skipped = items(result, "skipped")
    assert skipped.keys() == {"logo.png", "skills/charts/.env", "tasks/weekly/TASK.md"}  # its webhook
    assert all(item["reason"] for item in skipped.values())


def test_a_routine_is_skipped_only_if_it_has_no_task(office, source):
    routine = "{triggers: [{cronExpression: '0 9 * * 1'}]}"
    files = {
        "agents/ceo/AGENTS.md": "You lead.\n",
        "tasks/Weekly/TASK.md": "---\nassignee: ceo\n---\nReport.\n",
        ".paperclip.yaml": f"routines:\n  Weekly: {routine}\n  lost: {routine}\n",
    }
    result = office.json("import", source("routines", files))
    assert items(result, "imported")["tasks/Weekly/TASK.md"]["kind"] == "job"
    assert items(result, "skipped").keys() == {".paperclip.yaml: routines.lost"}


def test_names_that_are_taken_get_others_and_nothing_is_overwritten(office, package):
    office.write("skills/charts/SKILL.md", "Our own.\n")
    before = office.tree()
    office.run("import", package)
    assert before.items() <= office.tree().items()
    found = team(office)
    assert (found["tide-cto"], found["deckhand"]) == (("tide-growth", "ceo"), ("tide-growth", "tide-cto"))
    assert "skills: [tide-charts]" in office.read("roles/tide-growth/tide-cto.md")
    task = office.json("task", "show", "survey")
    assert (task["title"], task["assignee"], task["priority"]) == ("Survey: the bay", "tide-cto", "high")
    assert office.json("signal", "send", "--to", "CTO", "--title", "Ours")["to"] == ["cto"]
    assert errors(office) == []


def test_a_second_run_changes_nothing_even_after_edits_and_a_move(office, package):
    office.run("import", package)
    office.append("roles/ceo.md", "Edited here.\n")
    office.append("skills/charts/SKILL.md", "Edited too.\n")
    office.later(days=30)
    before = office.tree()
    result = office.json("import", package.rename(package.with_name("moved")))
    assert office.tree() == before
    assert items(result, "imported") == {}
    assert "differs" in items(result, "kept")["agents/ceo/AGENTS.md"]["reason"]


def test_an_import_that_was_cut_short_is_finished(office, package):
    office.run("import", package)
    whole = {path: data for path, data in office.tree().items() if "journal" not in path}
    for path in ("roles/tide-growth/deckhand.md", "skills/charts/SKILL.md", "protocols/schedules.yaml"):
        (office.root / path).unlink()
    office.run("import", package)
    assert {path: data for path, data in office.tree().items() if "journal" not in path} == whole


def test_a_dry_run_gives_the_same_account_and_writes_nothing(office, package, tmp_path):
    before = office.tree()
    planned = office.json("import", package, "--dry-run")
    office.run("import", package, "--dry-run", "--root", tmp_path / "new")
    assert office.tree() == before and not (tmp_path / "new").exists()
    assert planned["items"] == office.json("import", package)["items"]


def test_jobs_arrive_paused_beside_the_usual_ones_with_no_command_or_secret(office, package):
    office.agent("")
    office.run("import", package)
    schedules = office.read("protocols/schedules.yaml")
    assert all(f'cron: "{cron}"' in schedules for cron in ("0 9 * * 1", "30 9 * * mon,fri", "0 */2 * * *"))
    office.run("tick")
    office.later(days=7, hours=12)
    office.run("tick")
    assert {run["job"] for run in office.json("runs")} == {"morning-brief", "nightly-board"}
    for words in ("own-cli", "dangerously", "very-private", "from-the-env-file"):
        assert words not in everything(office)


@pytest.mark.parametrize(
    "written",
    [
        "jobs:\n    mine: {cron: '0 8 * * *', do: brief}",
        "\ufeffjobs: # ours\r\n  mine:\r\n    cron: 0 8 * * *\r\n\r\n# why\r\n    do: brief\r\nother: 1\r\n",
        "# nothing yet\n",
        "jobs:\n  # none\n",
    ],
)
def test_jobs_are_added_without_changing_a_line(office, package, written):
    office.write("protocols/schedules.yaml", written.encode())
    office.run("import", package)
    lines = iter(office.read("protocols/schedules.yaml").splitlines())
    assert all(line in lines for line in written.splitlines())
    assert "weekly" in office.run("schedule").out and errors(office) == []


def test_a_timetable_that_cannot_take_jobs_stops_the_import_whole(office, package):
    office.write("protocols/schedules.yaml", "jobs: {mine: {cron: '0 8 * * *', do: brief}}\n")
    before = office.tree()
    assert "below 'jobs:'" in office.refused("import", package)
    assert office.tree() == before


def test_bad_lines_of_report_and_bad_files_spare_the_rest(office, source):
    files = {
        f"agents/{a}/AGENTS.md": f"---\nreportsTo: {b}\n---\nWork.\n" for a, b in ("ab", "ba", "cz", "dd")
    }
    folder = source("odd", files | {"agents/e/AGENTS.md": b"\xff\xfe", ".paperclip.yaml": "a: [\n"})
    (folder / "agents/f").mkdir()
    (folder / "agents/f/AGENTS.md").symlink_to(office.root / "roles/cto.md")
    skipped = items(office.json("import", folder), "skipped")
    assert (
        "UTF-8" in skipped["agents/e/AGENTS.md"]["reason"]
        and "link" in skipped["agents/f/AGENTS.md"]["reason"]
    )
    assert {"a", "b", "c", "d"} <= team(office).keys() and errors(office) == []


def test_what_is_no_team_is_refused_and_starts_nothing(office, source, tmp_path, package):
    folder = source("pictures", {"a.png": b"\x89PNG", "README.md": "Pictures.\n"})
    for path in (folder, folder / "missing"):
        assert "Beads export" in office.refused("import", path, "--root", tmp_path / "new")
    assert "without --link" in office.refused("import", package, "--link")
    assert not (tmp_path / "new").exists()
