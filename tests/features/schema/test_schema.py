"""`orgos schema`."""

import json

import pytest
import yaml

from orgos import app
from orgos.features.schema import schemas
from orgos.files.documents import Documents


def test_the_schemas_accept_the_example_and_refuse_mistakes(example):
    jsonschema = pytest.importorskip("jsonschema")
    for path, pattern in example.json("schema", "--save")["yaml.schemas"].items():
        found = json.loads(example.read(path))
        jsonschema.Draft7Validator.check_schema(found)
        files = list(example.root.glob(pattern))
        assert files
        for file in files:
            jsonschema.validate(yaml.safe_load(file.read_text()), found)
    mistakes = {
        "schedules": {"jobs": {"a": {"do": "brief"}}},
        "company": {"channels": {"founder": {"kind": "pigeon"}}},
        "workflow": {"attempts": "many"},
    }
    for kind, mistake in mistakes.items():
        assert not jsonschema.Draft7Validator(example.json("schema", kind)).is_valid(mistake)


def test_every_key_that_is_read_is_in_a_schema(example, monkeypatch):
    asked = set()
    for name in ("file", "folder"):
        real = getattr(Documents, name)

        def spy(self, path, record, *more, read=real, **options):
            asked.add((path, record))
            return read(self, path, record, *more, **options)

        monkeypatch.setattr(Documents, name, spy)
    example.write("company/imports/README.md", "So that every feature looks.\n")
    example.append("company/company.yaml", "\nengine: temporal\n")
    example.run("check", code=None)
    kinds = {path: kind for kind, path in schemas.file_patterns(app.all_features()).items()} | {
        "roles": "role"
    }
    assert len(asked) > 20
    for path, record in asked:
        if path in kinds:
            known = list(schemas.reading_records(kinds[path], app.all_features()))
            assert record in known or record.__name__.startswith("_"), (
                f"add {record} to a feature's file_keys"
            )
    assert "from" in example.json("schema", "signal")["properties"]
