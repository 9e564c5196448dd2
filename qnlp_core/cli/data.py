"""`qnlp data`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Exit, Option, Typer

from qnlp_core.cli.terminal import progress_bar, show, tell

if TYPE_CHECKING:
    from qnlp_core.datasets.build import FileResult

data = Typer(help="Build or check the data files that the models learn from.", no_args_is_help=True)


def _report(results: "list[FileResult]") -> None:
    """Exits with 1 unless some file is whole, and every other was skipped."""
    from qnlp_core.datasets.build import FileStatus

    width = max(len(result.file) for result in results)
    for file, status, found, listed, note in results:
        rows = "" if status == FileStatus.SKIPPED else f"{found:,} of {listed:,} rows"
        show(f"{file:{width}}  {status:8}  {'; '.join(filter(None, [rows, note]))}")
    statuses = [result.status for result in results]
    tell(f"{statuses.count(FileStatus.WHOLE)} of {len(results)} files are whole.")
    if FileStatus.DIFFERENT in statuses or FileStatus.WHOLE not in statuses:
        raise Exit(1)


@data.command()
def build(
    sources: Annotated[Path, Argument(help="The folder of the publishers' files, unpacked.")],
    output: Annotated[Path, Option(help="The folder for the data files.")],
) -> None:
    """Build the data files, with our exact rows and splits, from the publishers' own files."""
    from qnlp_core.datasets.build import build_data

    with progress_bar() as progress:
        results = build_data(sources, output, progress=progress)
    _report(results)


@data.command()
def check(folder: Annotated[Path, Argument(help="The folder of the data files.")]) -> None:
    """Check that a folder's files have our exact rows, labels, splits and order."""
    from qnlp_core.datasets.build import check_data

    _report(check_data(folder))
