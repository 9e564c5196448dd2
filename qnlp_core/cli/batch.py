"""`qnlp predict`."""

import sys
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from qnlp_core.cli import tables, terminal
from qnlp_core.cli.terminal import Model, TextColumn, TorchDevice, tell


def predict(
    file: Annotated[
        Path,
        Argument(
            help="A table (CSV, TSV, Excel, JSON Lines), a document (PDF, Word, HTML, text), "
            "or a folder of documents."
        ),
    ],
    model: Model = "default",
    output: Annotated[Path | None, Option(help="Write the CSV here; a killed run resumes.")] = None,
    by: Annotated[
        str | None, Option(help="A row of output for each row, sentence, document or company.")
    ] = None,
    text_column: TextColumn = None,
    about_column: Annotated[
        str | None, Option(help="The column that names the company that each row's verdict is for.")
    ] = None,
    sheet: tables.Sheet = None,
    header_row: tables.HeaderRow = None,
    separator: tables.Separator = None,
    quotes: tables.Quotes = None,
    encoding: tables.FileEncoding = None,
    workers: Annotated[
        int | None, Option(min=1, max=256, help="Processes; one a core if unset.")
    ] = None,
    scheduler: Annotated[str | None, Option(help="The address of a Dask scheduler.")] = None,
    device: TorchDevice = "cpu",
) -> None:
    """Predict each row of a table or sentence of a document, and write the results as CSV."""
    from qnlp_core.batch.choose import job_for
    from qnlp_core.batch.stream import Prediction
    from qnlp_core.files.layout import FileLayout

    layout = FileLayout(sheet, header_row, separator, quotes, encoding)
    job = job_for(file, by, text_column, about_column, layout)
    prediction = Prediction(job, model, device, workers, scheduler, tell)
    with terminal.progress_bar() as progress:
        if output:
            prediction.write(output, progress)
            tell(f"Wrote {output}.")
        else:
            sys.stdout.buffer.writelines(piece for _, piece in prediction.pieces(progress))
