import pytest

from tests.web.served import served


@pytest.fixture
def web(office):
    with served(office) as client:
        yield client
