import pytest

from tests.operations.plant import Plant


@pytest.fixture
def plant(tmp_path, monkeypatch):
    return Plant(tmp_path / "acme", monkeypatch)
