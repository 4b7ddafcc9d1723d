"""Signals as people write them give the results in handwritten/expected.json."""

import json
import shutil
from datetime import datetime
from pathlib import Path

import pytest

from tests.office import Office

SAMPLES = Path(__file__).parent / "handwritten"
EXPECTED = json.loads((SAMPLES / "expected.json").read_text())


@pytest.fixture(params=["unmet", "met"])
def samples(request, tmp_path, monkeypatch):
    office = Office(
        shutil.copytree(SAMPLES, tmp_path / "samples", copy_function=shutil.copyfile), monkeypatch
    )
    office.at(EXPECTED["now"])
    if request.param == "met":
        office.run("tick")
    return office


def test_every_readable_signal_has_its_expected_terms(samples):
    found = samples.signals("--all")
    assert found.keys() == EXPECTED["signals"].keys()
    for name, differences in EXPECTED["signals"].items():
        for key, value in (EXPECTED["unless_stated"] | differences).items():
            if key in ("created", "due", "expires") and value:
                assert datetime.fromisoformat(found[name][key]) == datetime.fromisoformat(value), (name, key)
            elif value != "any":
                assert found[name][key] == value, (name, key)


def test_every_ambiguous_file_is_named_with_its_cause_and_left_in_place(samples):
    errors = [p for p in samples.json("check", code=1)["problems"] if p["severity"] == "error"]
    assert {p["path"] for p in errors} == {f"signals/{name}.md" for name in EXPECTED["errors_mention"]}
    for problem in errors:
        assert EXPECTED["errors_mention"][Path(problem["path"]).stem] in problem["message"]
        assert problem["line"]
        assert (samples.root / problem["path"]).exists()
    assert all(error in samples.json("brief")["problems"] for error in errors)


def test_roles_are_found_and_readmes_are_not(samples):
    assert [role["id"] for role in samples.json("role", "list")] == EXPECTED["roles"]


def test_a_boot_names_the_bad_files_meant_for_it_and_no_others(samples):
    assert "bad-no-unit.md" in samples.run("boot", "cpo").out
    assert "bad-no-unit.md" not in samples.run("boot", "cmo").out
