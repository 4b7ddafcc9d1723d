import pytest

from tests.fleet import Fleet


@pytest.fixture
def fleet(tmp_path, monkeypatch):
    return Fleet(tmp_path, monkeypatch)


@pytest.fixture(params=["a first", "b first"])
def pair(fleet, request):
    """The primary and another. Every merge is tried in both directions."""
    a, b = fleet.start("b")
    fleet.clones.sort(key=lambda clone: clone.name, reverse=request.param == "b first")
    return a, b
