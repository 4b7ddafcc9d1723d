"""A cache that one version of the code wrote does not answer for another."""

import json
import os
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

import orgos


@pytest.fixture(scope="module")
def package(tmp_path_factory):
    """A copy of orgos that the tests may edit."""
    return shutil.copytree(Path(orgos.__file__).parent, tmp_path_factory.mktemp("install") / "orgos")


def shown(office, package):
    child = office.spawn(
        "signal", "show", "a", "--json", env=os.environ | {"PYTHONPATH": str(package.parent)}
    )
    out, err = child.communicate()
    assert not child.returncode, err
    return json.loads(out)


@pytest.mark.parametrize(
    ("module", "addition", "journalled", "key", "changed"),
    [
        pytest.param(
            "files/text.py",
            "one_line = lambda text, limit=0: text.replace('Hello', 'Mended')",
            False,
            "title",
            "Mended",
            id="the reader",
        ),
        pytest.param(
            "core/state/priorities.py",
            "parse_priority = lambda text: 'low'",
            False,
            "priority",
            "low",
            id="a record's helper in another folder",
        ),
        pytest.param(
            "core/signals/events.py",
            "class SignalMet(SignalTerms, name='signal.met'):\n"
            "    title: Annotated[str, Codec(lambda _: 'Refolded', str)]",
            True,
            "title",
            "Refolded",
            id="a fold's helper",
        ),
    ],
)
def test_an_edit_to_the_code_is_not_hidden_by_the_cache(
    office, package, module, addition, journalled, key, changed
):
    office.write("signals/a.md", "To: cto\nPriority: high\n\nHello")
    if journalled:
        office.run("boot", "cmo")
    assert shown(office, package)[key] != changed
    with (package / module).open("a") as file:
        file.write(f"\n{addition}\n")
    assert shown(office, package)[key] == changed


def test_a_new_install_starts_a_new_cache_whatever_it_changed(office, package):
    office.write("signals/a.md", "To: cto\n\nHello")

    def version():
        shown(office, package)
        with closing(sqlite3.connect(office.root / ".orgos/cache.db")) as db:
            return db.execute("PRAGMA user_version").fetchone()

    before = version()
    assert version() == before
    (package / "__init__.py").touch()
    assert version() != before
