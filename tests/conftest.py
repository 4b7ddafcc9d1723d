import gc
import os
import re
import shutil

import pytest

from tests.office import Office
from tests.plant import Plant


@pytest.hookimpl(optionalhook=True)
def pytest_xdist_auto_num_workers():
    """One more than there are cores, since tests often wait for the disk or for a process."""
    return (os.cpu_count() or 1) + 1


def pytest_collection_finish():
    # Or each full collection of garbage would search all the imported code and every test again.
    gc.freeze()


@pytest.fixture(autouse=True)
def clean_environment(monkeypatch):
    for name in list(os.environ):
        if name.startswith("ORGOS_"):
            monkeypatch.delenv(name)
    monkeypatch.setenv("TZ", "UTC")


@pytest.fixture(autouse=True)
def no_hidden_fault(tmp_path):
    """orgos goes on after a bug in a feature. A test must not: one that expects a fault deletes the log."""
    yield
    for pattern in ("*/.orgos/faults.log", "*/*/.orgos/faults.log"):
        for log in tmp_path.glob(pattern):
            pytest.fail(log.read_text())


@pytest.fixture
def office(tmp_path, monkeypatch):
    """A small company written by hand, on Monday 2026-04-06 at 09:00 UTC."""
    return Office(tmp_path / "acme", monkeypatch).furnish()


@pytest.fixture
def example(tmp_path, monkeypatch):
    """The example company, from `orgos init --template full`, at the same time."""
    office = Office(tmp_path / "example", monkeypatch)
    office.run("init", office.root, "--template", "full")
    return office


@pytest.fixture
def plant(tmp_path, monkeypatch):
    """The small company, whose agents are a function in this process."""
    return Plant(tmp_path / "acme", monkeypatch)


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item, call):
    """On a machine without git, a test that stumbles on its absence is skipped. CI has git, and skips none."""
    report = yield
    if (
        report.failed
        and not shutil.which("git")
        and re.search(r"'git'|git program|git repository", str(report.longrepr))
    ):
        report.outcome, report.longrepr = "skipped", (str(item.path), 0, "needs git")
    return report
