"""Search takes in only the runs that are new, and every run whenever something is not as it left it."""

import json
import shutil

import pytest

from orgos.features.knowledge import find
from orgos.features.knowledge.catalog import RUNS, Catalog
from orgos.features.knowledge.search import candidates
from orgos.files.errors import OrgosError
from tests.features.knowledge.shelves import found, note

JOURNAL = "company/journal/other/2026-04.jsonl"


def end_run(office, n, fruit):
    line = {"id": fruit, "n": n, "at": "2026-04-01T08:00:00+00:00", "event": "run.ended", "actor": "orgos"}
    line |= {"run": f"cto-{n}", "role": "cto", "outcome": "ok", "output": f"Picked {fruit}"}
    office.append(JOURNAL, json.dumps(line) + "\n")


def picked(office):
    return sorted(hit["snippet"].split()[-1] for hit in office.json("kb", "search", "picked"))


@pytest.fixture
def walks(office, monkeypatch):
    """Each walk of the runs' folder, from when two runs have been searched."""
    office.write(JOURNAL, "")
    end_run(office, 100, "apples")
    end_run(office, 200, "pears")
    assert picked(office) == ["apples", "pears"]
    seen = []
    run_stamps = Catalog.run_stamps
    monkeypatch.setattr(Catalog, "run_stamps", lambda catalog: seen.append(catalog) or run_stamps(catalog))
    return seen


def test_new_runs_and_notes_are_found_with_no_walk_of_the_old_runs(office, walks):
    assert picked(office) == ["apples", "pears"]
    end_run(office, 300, "plums")
    assert picked(office) == ["apples", "pears", "plums"]
    note(office, "library/orchard", "Figs ripen late.")
    end_run(office, 400, "quinces")
    assert picked(office) == ["apples", "pears", "plums", "quinces"]
    assert found(office, "figs") == ["orchard"]
    assert walks == []


@pytest.mark.parametrize("lost", [f"{RUNS}/*", RUNS, ".orgos/search.db"])
def test_what_was_deleted_is_made_again_by_one_walk(office, walks, lost):
    path = next(office.root.glob(lost))
    if path.is_dir():
        shutil.rmtree(path)
    else:
        path.unlink()
    assert picked(office) == picked(office) == ["apples", "pears"]
    assert len(list((office.root / RUNS).iterdir())) == 2
    assert len(walks) == 1


@pytest.mark.parametrize("n", [150, 200])
def test_an_older_run_from_another_clone_is_found(office, walks, n):
    end_run(office, n, "figs")
    assert picked(office) == ["apples", "figs", "pears"]


def test_a_journal_that_was_rewound_and_grew_as_long_again_is_read_anew(office, walks):
    office.write(JOURNAL, "")
    end_run(office, 100, "apples")
    end_run(office, 200, "figs")
    assert picked(office) == ["apples", "figs", "pears"]


def test_a_failed_export_is_named_and_tried_again(office, walks):
    end_run(office, 300, "plums")
    folder = office.root / RUNS
    kept = folder.rename(folder.with_name("kept"))
    folder.write_text("A file is in the folder's way.")
    for _ in range(2):
        assert "new runs are not searched" in office.run("kb", "search", "picked").err
    folder.unlink()
    kept.rename(folder)
    assert picked(office) == ["apples", "pears", "plums"]


def test_a_common_word_is_sought_in_every_note_but_only_in_the_latest_runs(office, monkeypatch):
    monkeypatch.setattr(candidates, "LATEST_PARTS", 2)
    note(office, "library/orchard", "Picked figs", date="2020-01-01")
    for day, fruit in enumerate(("apples", "pears", "plums", "quinces"), start=1):
        office.write(f"{RUNS}/2026-03-0{day}-{fruit}.md", f"# Run\n\nPicked {fruit}")
    assert picked(office) == ["figs", "plums", "quinces"]
    assert found(office, "picked apples")[0] == "2026-03-01-apples"
    assert "2026-03-01-apples" in found(office, "picked", "--until", "2026-03-02")


def test_an_export_is_read_by_its_path_and_nothing_beside_it_is(office, walks):
    (hit,) = office.json("kb", "search", "apples")
    assert "Picked apples" in find.read(office.company, hit["path"])
    assert walks == []
    office.write(f"{RUNS}/.hidden.md", "Not an export.")
    for name in (".hidden.md", "missing.md", "../../search.db", "a\0.md"):
        with pytest.raises(OrgosError, match="is not in the knowledge base"):
            find.read(office.company, f"{RUNS}/{name}")
