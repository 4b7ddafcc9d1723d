import textwrap

import pytest


@pytest.fixture
def source(tmp_path):
    """Writes files into a folder beside the company, and returns the folder."""

    def write(name, files):
        for path, content in files.items():
            file = tmp_path / name / path
            file.parent.mkdir(parents=True, exist_ok=True)
            file.write_bytes(content if isinstance(content, bytes) else textwrap.dedent(content).encode())
        return tmp_path / name

    return write
