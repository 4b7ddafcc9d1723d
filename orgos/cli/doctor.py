"""`orgos doctor` and `orgos schema`."""

import json

import click

from orgos import app
from orgos.adapters import schema
from orgos.cli.base import Call, command
from orgos.core.state import clone
from orgos.files import text, write


@command()
def doctor(call: Call) -> None:
    """Check the scheduler, runners, gate, channels and git.

    It exits 1 if it finds an error. Run it with the environment that the scheduler has.

    Example:
      orgos doctor
    """
    from orgos.adapters.doctor import checks

    found = checks.examine(call.company)
    width = max(len(finding.name) for finding in found)
    lines = (f"{f.status:7}  {f.name:{width}}  {text.one_line(f.message, 500)}" for f in found)
    call.show({"checks": [finding._asdict() for finding in found]}, "\n".join(lines))
    click.get_current_context().exit(int(any(finding.status == "error" for finding in found)))


@command("schema")
@click.argument(
    "kind", required=False, metavar="[KIND]", type=click.Choice(list(schema.kinds(app.all_features())))
)
@click.option("--save", is_flag=True, help="Write them to .orgos/schemas/, and print the editor's setting.")
def schema_(call: Call, kind: str | None, save: bool) -> None:
    """Print JSON Schemas, so that an editor completes the files.

    KIND is company, schedules, signals, workflow, gates or checklist; or, for a Markdown header, role, signal,
    task, note or deliverable. With none, it prints one object that has them all.

    Example:
      orgos schema schedules
      orgos schema --save
    """
    found = {
        name: schema.of(name, app.all_features())
        for name in ([kind] if kind else schema.kinds(app.all_features()))
    }
    result = found[kind] if kind else found
    if save:
        clone.prepare(call.company.root)
        paths = {name: f"{clone.OWN}/schemas/{name}.json" for name in found}
        for name, path in paths.items():
            write.replace(call.company.root / path, json.dumps(found[name], indent=2) + "\n")
        files = {f"./{path}": schema.kinds(app.all_features())[name][0] for name, path in paths.items()}
        result = {"yaml.schemas": {path: where for path, where in files.items() if where.endswith(".yaml")}}
    call.show(result, json.dumps(result, indent=2))
