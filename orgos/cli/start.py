"""`orgos init`."""

import shlex
from pathlib import Path

import click

from orgos import opening
from orgos.cli.base import Call, command, say
from orgos.core.state.feature import StateFeature
from orgos.core.state.roles import FOUNDER
from orgos.core.state.snapshot import JOURNAL
from orgos.features.start import init
from orgos.files import paths, records, times
from orgos.files.errors import OrgosError
from orgos.files.text import count


@command("init")
@click.argument("folder", metavar="DIR", default=".", type=click.Path(file_okay=False, path_type=Path))
@click.option(
    "--template",
    type=click.Choice(["small", "full"]),
    default="small",
    help="Three roles, or the example company.",
)
@click.option("--name", default="", metavar="TEXT", help="By default the folder's.")
@click.option("--timezone", default="", metavar="ZONE", help="By default this machine's.")
def init_(call: Call, *, folder: Path, template: init.Template, name: str, timezone: str) -> None:
    """Start a company in a folder, overwriting nothing.

    Example:
      orgos init acme
      orgos init acme --template full
    """
    root = paths.resolve(folder)
    zone = records.convert(records.Zone, timezone, "--timezone") if timezone else times.local_zone_name()
    files = _start_company(root, template, name=name or root.name, zone=zone)
    kept = f", and kept {len(files.kept)} that were there" if files.kept else ""
    lines = [
        f"Wrote {count(len(files.written), 'file')} in {folder}{kept}.",
        "",
        f"  cd {shlex.quote(str(folder))}",
        "  $EDITOR company/context/*.md roles/    # who you are, and who works for you",
        "  $EDITOR company/company.yaml           # uncomment a runner, such as Claude Code",
        "  orgos talk cto 'Say hello'",
        "  orgos doctor                           # what is left to set up",
    ]
    call.show({"root": str(root), "written": files.written, "kept": files.kept}, "\n".join(lines))
    if not timezone and (doubt := times.local_zone_doubt()):
        say(f"{doubt} Mend 'timezone' in company/company.yaml.")


def _start_company(root: Path, template: init.Template, *, name: str, zone: str) -> init.CopiedFiles:
    if (root / "company").is_dir():
        with opening.open_company(root).read():
            pass  # refuses a newer format, before anything is written
    has_history = (root / JOURNAL).exists()
    files = init.copy_example(root, template, name=name, zone=zone)
    company = opening.open_company(root)
    if not has_history:
        try:
            with company.act(FOUNDER) as tx:
                for feature in tx.features.applicable(StateFeature):
                    feature.start_company(tx)
        except OrgosError as error:
            raise OrgosError(f"the files are written, but {error}") from None
    return files
