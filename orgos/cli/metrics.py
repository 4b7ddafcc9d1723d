"""`orgos metrics`."""

import click

from orgos.cli.base import Call, command, table
from orgos.features.metrics import figures, thresholds
from orgos.files import records


@command()
@click.option("--since", metavar="WHEN", help="A duration back, or a time. By default the last 7 days.")
@click.option("--prometheus", is_flag=True, help="Print Prometheus's text format.")
def metrics(call: Call, since: str | None, prometheus: bool) -> None:
    """Show how well signals and tasks flow.

    Thresholds under 'metrics:' in company.yaml raise one metric-anomaly.

    Example:
      orgos metrics --since 24h
      orgos metrics --prometheus
    """
    if prometheus and call.json:
        raise click.UsageError("--prometheus and --json are two formats. Choose one.")
    with call.read() as snap:
        rules = snap.config(thresholds.Keys).need().metrics
        start = snap.now - rules.window
        if since:
            start = records.convert(records.Deadline, since, "--since").back(snap.zone, snap.now)
        found, limits = figures.of(snap, start), rules.limits()
        crossed = rules.crossed(found)
        rows = (
            (
                name,
                figures.shown(name, value),
                figures.shown(name, limits.get(name)),
                "crossed" if name in crossed else "",
            )
            for name, value in found.items()
        )
        words = f"Since {snap.when(start)}\n{table(('metric', 'value', 'threshold', ''), rows, '')}"
        data = figures.as_json(snap, start, found) | {"thresholds": limits, "crossed": crossed}
        call.show(data, figures.prometheus(found) if prometheus else words)
