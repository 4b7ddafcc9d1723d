"""`orgos doctor` and `orgos schema`."""

import json
from collections.abc import Mapping
from pathlib import Path

import click

from orgos import app
from orgos.cli.base import Call, command
from orgos.core.state import clone
from orgos.features.schema import schemas
from orgos.files import text, write

_MESSAGE_LENGTH = 500
_FILE_PATTERNS = schemas.file_patterns(app.all_features())


@command()
def doctor(call: Call) -> None:
    """Check the scheduler, runners, gate, channels and git.

    It exits 1 if it finds an error. Run it with the environment that the scheduler has.

    Example:
      orgos doctor
    """
    from orgos.features.doctor import checks

    findings = checks.examine(call.company)
    width = max(len(finding.name) for finding in findings)
    lines = []
    for finding in findings:
        message = text.one_line(finding.message, _MESSAGE_LENGTH)
        lines.append(f"{finding.status:7}  {finding.name:{width}}  {message}")
    call.show({"checks": [finding._asdict() for finding in findings]}, "\n".join(lines))
    has_error = any(finding.status == "error" for finding in findings)
    click.get_current_context().exit(1 if has_error else 0)


@command("schema")
@click.argument("kind", required=False, metavar="[KIND]", type=click.Choice(list(_FILE_PATTERNS)))
@click.option("--save", is_flag=True, help="Write them to .orgos/schemas/, and print the editor's setting.")
def schema_(call: Call, *, kind: str | None, save: bool) -> None:
    """Print JSON Schemas, so that an editor completes the files.

    KIND is company, schedules, signals, workflow, gates or checklist; or, for a Markdown header, role, signal,
    task, goal, note or deliverable. With none, it prints one object that has them all.

    Example:
      orgos schema schedules
      orgos schema --save
    """
    kinds = [kind] if kind else list(_FILE_PATTERNS)
    by_kind = {name: schemas.build_schema(name, app.all_features()) for name in kinds}
    result: Mapping[str, object]
    if save:
        result = {"yaml.schemas": _save_schemas(call.company.root, by_kind)}
    elif kind:
        result = by_kind[kind]
    else:
        result = by_kind
    call.show(result, json.dumps(result, indent=2))


def _save_schemas(root: Path, by_kind: Mapping[str, schemas.Schema]) -> dict[str, str]:
    """Write them, and return the YAML files that each applies to, by the schema's path."""
    clone.prepare(root)
    patterns = {}
    for kind, schema in by_kind.items():
        path = f"{clone.OWN}/schemas/{kind}.json"
        write.replace(root / path, json.dumps(schema, indent=2) + "\n")
        if _FILE_PATTERNS[kind].endswith(".yaml"):
            patterns[f"./{path}"] = _FILE_PATTERNS[kind]
    return patterns
