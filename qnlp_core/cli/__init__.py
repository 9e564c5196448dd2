"""The `qnlp` command. Commands import what they need when they run, so that `--help` is instant."""

import io
import os
import sys

import typer

from qnlp_core.cli import audit, batch, dashboard, explain, jobs, kernel, studies, train
from qnlp_core.errors import LensError

app = typer.Typer(
    help="Financial sentiment from quantum circuits, and exactly why.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
for command in (
    dashboard.dashboard,
    explain.explain,
    batch.predict,
    batch.evaluate,
    train.train,
    explain.circuits,
    audit.verify,
):
    app.command()(command)
app.add_typer(audit.log, name="log")
app.add_typer(jobs.jobs, name="jobs")
app.add_typer(studies.reproduce, name="reproduce")
app.add_typer(kernel.kernel, name="kernel")


def main() -> None:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="replace")
    try:
        app()
    except BrokenPipeError:
        os._exit(141)  # the reader, such as `head`, has all that it wants
    except (LensError, OSError) as error:
        print(f"Error: {' '.join(str(error).splitlines())}", file=sys.stderr)
        sys.exit(2)
