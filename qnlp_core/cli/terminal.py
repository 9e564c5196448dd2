"""What the commands share: common options, and output that is safe for a terminal."""

import re
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Annotated

import typer

from qnlp_core.progress import Progress

if TYPE_CHECKING:
    import pandas as pd

Text = Annotated[str, typer.Argument(help="The text, or - to read standard input.")]
Model = Annotated[str, typer.Option(help="A shipped model's name, or a bundle's folder.")]
TorchDevice = Annotated[str, typer.Option(help="The torch device, such as cpu or cuda.")]
TextColumn = Annotated[str | None, typer.Option(help="The column that holds the text.")]
LabelColumn = Annotated[str | None, typer.Option(help="The column that holds the labels.")]
AsJson = Annotated[bool, typer.Option("--json", help="Print JSON.")]

_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")


def printable(text: str) -> str:
    """Control characters in a user's text would steer the terminal, so spaces take their place."""
    return _CONTROL.sub(" ", text)


def show(text: str) -> None:
    """Print a result on standard output."""
    print(printable(text))


def tell(text: str) -> None:
    """Print a message on standard error."""
    print(printable(text), file=sys.stderr)


def show_table(frame: "pd.DataFrame") -> None:
    show(frame.to_string(index=False, float_format="{:.3f}".format, na_rep="-"))


@contextmanager
def progress_bar() -> Iterator[Progress]:
    """A bar on a terminal; elsewhere a line for each tenth of a long task."""
    from rich.console import Console
    from rich.progress import Progress

    console, last = Console(stderr=True), ("", 0)
    bar = Progress(console=console, transient=True, redirect_stdout=False)
    row = bar.add_task("", total=None)

    def progress(task: str, done: int, total: int) -> None:
        nonlocal last
        if console.is_terminal:
            bar.update(row, description=task, completed=done, total=total)
            bar.start()
        elif (now := (task, 10 * done // max(total, 1))) != last and (done < total or last[0]):
            tell(f"{task}: {done:,} of {total:,}")
            last = now

    try:
        yield progress
    finally:
        if console.is_terminal:
            bar.stop()
