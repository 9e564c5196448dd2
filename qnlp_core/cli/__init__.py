"""The `qnlp` command. Commands import what they need when they run, so that `--help` is instant."""

import io
import os
import sys
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Annotated

import typer

from qnlp_core import __version__
from qnlp_core.cli import (
    audit,
    batch,
    circuits,
    dashboard,
    data,
    evaluate,
    explain,
    jobs,
    kernel,
    lab,
    log,
    phrase,
    studies,
    train,
)
from qnlp_core.cli.terminal import tell
from qnlp_core.errors import LensError
from qnlp_core.files.home import writable_settings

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
    phrase.phrase,
    batch.predict,
    evaluate.evaluate,
    train.train,
    lab.sweep,
    lab.fuse,
    circuits.circuits,
    audit.verify,
    audit.export_model,
):
    # A text may begin with a dash: "-4.5% was the margin."
    takes_text = command in (lab.fuse, phrase.phrase, explain.explain, circuits.circuits)
    app.command(context_settings={"ignore_unknown_options": takes_text})(command)
app.add_typer(data.data, name="data")
app.add_typer(log.log, name="log")
app.add_typer(jobs.jobs, name="jobs")
studies.reproduce.command()(lab.quantum)
studies.reproduce.command()(lab.fusion)
app.add_typer(studies.reproduce, name="reproduce")
app.add_typer(kernel.kernel, name="kernel")


@app.callback(invoke_without_command=True)
def _options(
    version: Annotated[bool, typer.Option("--version", help="Print the version.")] = False,
) -> None:
    if version:
        print(f"QNLP Lens {__version__}")
        raise typer.Exit


def _fail(message: str) -> None:
    """Print an error, or the help of a command with no arguments, and exit with 2."""
    tell(message if message.startswith("Usage:") else f"Error: {' '.join(message.splitlines())}")
    sys.exit(2)


@contextmanager
def _plain_warnings() -> Iterator[None]:
    """Each warning once, as a plain line at the end. A refusal stays the only line."""
    with warnings.catch_warnings(record=True) as caught:
        yield
    for message in dict.fromkeys(str(warning.message) for warning in caught):
        tell(f"Warning: {message}")


def main() -> None:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="replace")
    try:
        with writable_settings(), _plain_warnings():
            status = app(standalone_mode=False)
        sys.exit(status)
    except typer.TyperException as error:
        _fail(error.format_message())
    except typer.Abort:
        _fail("Stopped.")
    except BrokenPipeError:
        os._exit(141)  # the reader, such as `head`, has all that it wants
    except (LensError, OSError) as error:
        _fail(str(error))
