"""`palace verify`, `replay` and `explain`."""

import typer

from palace_gym.cli.console import notice, print_json
from palace_gym.cli.options import AsJson, RunFolder

app = typer.Typer()


@app.command()
def verify(folder: RunFolder, as_json: AsJson = False) -> None:
    """Check a recorded run against the rules, and work out its metrics again."""
    from palace_gym import referee

    ruling = referee.verify(folder)
    if as_json:
        print_json(ruling.to_dict())
    elif ruling.ok:
        size = "{steps:,} steps of {agents:,} agents, {jobs_completed:,} jobs completed".format(
            **ruling.metrics
        )
        print(f"{folder} is sound: {size}, no violation, and the metrics agree.")
    else:
        print(*ruling.findings, sep="\n")
        counts = ", ".join(f"{rule} {count:,}" for rule, count in ruling.counts.items())
        shown = "" if ruling.counts.total() == len(ruling.findings) else " The first of each are shown."
        print(f"{folder} fails: {counts}.{shown}")
    if ruling.status in ("failed", "interrupted"):
        notice(f"the run {'failed' if ruling.status == 'failed' else 'was interrupted'} before its end.")
    raise typer.Exit(0 if ruling.ok else 1)
