import pytest

from tests.features.receipts.workshop import Workshop


@pytest.fixture
def shop(tmp_path, monkeypatch):
    return Workshop(tmp_path / "acme", monkeypatch)
