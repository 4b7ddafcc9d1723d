"""`orgos metrics`."""

import click

from orgos.cli.base import Call, command, table
from orgos.features.metrics import figures, thresholds
from orgos.features.metrics.figures import Figures
from orgos.features.metrics.thresholds import Thresholds
from orgos.files import records


@command()
@click.option("--since", metavar="WHEN", help="A duration back, or a time. By default the last 7 days.")
@click.option("--prometheus", is_flag=True, help="Print Prometheus's text format.")
def metrics(call: Call, *, since: str | None, prometheus: bool) -> None:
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
        measured = figures.measure(snap, start)
        data = {
            "since": snap.iso(start),
            "until": snap.iso(snap.now),
            **measured,
            "thresholds": rules.limits(),
            "crossed": rules.crossed(measured),
        }
        if prometheus:
            call.show(data, figures.as_prometheus(measured))
        else:
            call.show(data, f"Since {snap.when(start)}\n{_table(measured, rules)}")


def _table(measured: Figures, rules: Thresholds) -> str:
    limits = rules.limits()
    crossed = rules.crossed(measured)
    rows = []
    for name, value in measured.items():
        remark = "crossed" if name in crossed else ""
        rows.append((name, figures.show(name, value), figures.show(name, limits.get(name)), remark))
    return table(("metric", "value", "threshold", ""), rows, empty="")
