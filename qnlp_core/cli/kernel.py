"""`qnlp kernel`."""

from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from qnlp_core.backends.options import EXACT, Sampling
from qnlp_core.cli import tables
from qnlp_core.cli.studies import Data, Output, emit
from qnlp_core.cli.terminal import LabelColumn, TextColumn, progress_bar, show_table, tell
from qnlp_core.errors import OptionError, first_problem

kernel = typer.Typer(help="The second paper: quantum kernels and the VQC.", no_args_is_help=True)


@kernel.command()
def train(
    file: Annotated[Path, Argument(help="A labelled file.")],
    output: Annotated[Path, Option(help="The folder for the new bundle.")],
    classes: Annotated[
        str | None, Option(help="Use only these labels, with commas between.")
    ] = None,
    reduction: Annotated[str, Option(help="supervised, or pca as in the paper.")] = "supervised",
    features: Annotated[int, Option(help="One qubit each.")] = 3,
    haar_levels: Annotated[int, Option(help="Halve the training rows this often.")] = 0,
    entanglement: Annotated[str, Option(help="linear or full.")] = "linear",
    classifier: Annotated[
        str, Option(help="qsvc, vqc, or svm for a classical RBF kernel.")
    ] = "qsvc",
    bandwidth: Annotated[
        float | None, Option(help="How far an angle can move: 0.1 radians, or 0.3 for a VQC.")
    ] = None,
    backend: Annotated[str, Option(help="exact, shots or an emulator.")] = EXACT,
    shots: int = 1000,
    seed: int = 0,
    rows: Annotated[int | None, Option(min=2, help="Train on at most this many.")] = None,
    split: Annotated[str, Option(help="The split to report on.")] = "dev",
    credit: Annotated[str, Option(help="Who labelled the data, for the model's card.")] = "",
    licence: Annotated[str, Option(help="The data's licence, for the model's card.")] = "",
    text_column: TextColumn = None,
    label_column: LabelColumn = None,
    sheet: tables.Sheet = None,
    header_row: tables.HeaderRow = None,
    separator: tables.Separator = None,
    quotes: tables.Quotes = None,
    encoding: tables.FileEncoding = None,
) -> None:
    """Train a kernel model, and score it beside its baselines."""
    from pydantic import ValidationError

    from qnlp_core.files.labelled import read_labelled
    from qnlp_core.files.layout import FileLayout
    from qnlp_core.files.table import Table
    from qnlp_core.kernels.design import KernelSettings
    from qnlp_core.kernels.limits import check_request
    from qnlp_core.kernels.rows import KernelData, with_classes
    from qnlp_core.models.card import Card, Credit

    settings = {
        "reduction": reduction,
        "features": features,
        "haar_levels": haar_levels,
        "entanglement": entanglement,
        "classifier": classifier,
        "seed": seed,
        **({} if bandwidth is None else {"bandwidth": bandwidth}),
    }
    try:
        design, sampling = KernelSettings.model_validate(settings), Sampling(backend, shots, seed)
    except ValidationError as error:
        raise OptionError(f"{first_problem(error)}.") from error
    table = Table(
        file, None, text_column, FileLayout(sheet, header_row, separator, quotes, encoding)
    )
    labelled = read_labelled(table, label_column=label_column)
    if classes:
        labelled = with_classes(labelled, classes.split(","))
    chosen = KernelData.of(file.name, labelled, split, rows)
    check_request(design, chosen.train["label"], sampling)
    tell(f"{table.describe()} {chosen.describe()}")

    from qnlp_core.kernels.training import train_kernel_model
    from qnlp_core.studies.tables import score_table

    card = Card(
        name=output.resolve().name,
        summary=f"{design.describe()}, trained on {file.name}.",
        terms=f"Those of its data: {licence}." if licence else "Those of its data.",
        credits=[Credit(data=file.name, credit=credit, licence=licence)],
    )
    if "-NC" in licence:
        card = card.model_copy(update={"terms": f"Non-commercial use only ({licence})."})
    with progress_bar() as progress:
        model = train_kernel_model(chosen, design, output, card, sampling, progress)
    show_table(score_table({model.name: model.card.scores, **model.card.baselines}))
    tell(f"{model.card.summary} Wrote {output}. Use it with --model.")


@kernel.command()
def reproduce(
    data: Data = Path(),
    size: Annotated[str, Option(help="paper, full or both.")] = "both",
    seeds: Annotated[int, Option(min=1)] = 3,
    output: Output = None,
) -> None:
    """Rebuild Tables I to V from airline_tweets.csv and bengali.csv."""
    if size not in ("paper", "full", "both"):
        raise OptionError("The size must be paper, full or both.")
    from qnlp_core.files.labelled import read_labelled
    from qnlp_core.files.table import Table
    from qnlp_core.studies.kernel_paper import kernel_tables

    files = {"tweets": "airline_tweets.csv", "bengali": "bengali.csv"}
    frames = {
        name: read_labelled(Table(data / file)).query("label != 'neutral'")
        for name, file in files.items()
    }
    with progress_bar() as progress:
        tables = kernel_tables(
            frames, ["paper", "full"] if size == "both" else [size], seeds, progress
        )
    emit(tables, output)
