"""`qnlp predict` and `qnlp evaluate`."""

import json
import sys
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from qnlp_core.cli import tables, terminal
from qnlp_core.cli.terminal import AsJson, Device, LabelColumn, Model, TextColumn, show, tell

File = Annotated[Path, Argument(help="A CSV, TSV, Excel, JSON Lines or text file.")]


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
        str | None, Option(help="The column that names the company for whom each row is judged.")
    ] = None,
    sheet: tables.Sheet = None,
    header_row: tables.HeaderRow = None,
    separator: tables.Separator = None,
    quotes: tables.Quotes = None,
    encoding: tables.Encoding = None,
    workers: Annotated[
        int | None, Option(min=1, max=256, help="Processes; one a core if unset.")
    ] = None,
    scheduler: Annotated[str | None, Option(help="The address of a Dask scheduler.")] = None,
    device: Device = "cpu",
) -> None:
    """Judge every row of a table or every sentence of a document, and write the results as CSV."""
    from qnlp_core.batch.choose import job_for
    from qnlp_core.batch.stream import Prediction
    from qnlp_core.files.layout import Layout

    layout = Layout(sheet, header_row, separator, quotes, encoding)
    job = job_for(file, by, text_column, about_column, layout)
    prediction = Prediction(job, model, device, workers, scheduler, tell)
    with terminal.progress_bar() as progress:
        if output:
            prediction.write(output, progress)
            tell(f"Wrote {output}.")
        else:
            sys.stdout.buffer.writelines(piece for _, piece in prediction.pieces(progress))


def evaluate(
    file: File,
    model: Model = "default",
    split: Annotated[str | None, Option(help="Only the rows of this split, such as test.")] = None,
    text_column: TextColumn = None,
    label_column: LabelColumn = None,
    sheet: tables.Sheet = None,
    header_row: tables.HeaderRow = None,
    separator: tables.Separator = None,
    quotes: tables.Quotes = None,
    encoding: tables.Encoding = None,
    device: Device = "cpu",
    as_json: AsJson = False,
) -> None:
    """Score a model on a labelled file."""
    from qnlp_core.files.labelled import read_labelled
    from qnlp_core.files.layout import Layout
    from qnlp_core.files.table import Table
    from qnlp_core.loading import load_model
    from qnlp_core.models import evaluation

    table = Table(file, None, text_column, Layout(sheet, header_row, separator, quotes, encoding))
    loaded = load_model(model, device)
    result = evaluation.evaluate(loaded, read_labelled(table, split, label_column, loaded.classes))
    summary = result.summary()
    tell(table.describe())
    if result.errors:
        tell(f"{result.errors} row(s) got no verdict and are left out; qnlp predict says why.")
    if as_json:
        print(json.dumps(summary))
        return
    show(f"rows      {summary['rows']}\naccuracy  {summary['accuracy']:.3f}")
    show(
        "macro-F1  {:.3f}  (95%: {:.3f} to {:.3f})".format(
            summary["macro_f1"], *summary["macro_f1_interval"]
        )
    )
    show(f"ECE       {summary['ece']:.3f}")
    if summary["unflagged_accuracy"] is not None:
        show(
            f"unflagged {summary['unflagged_share']:.1%} of rows, "
            f"{summary['unflagged_accuracy']:.1%} right"
        )
    terminal.show_table(result.class_table())
