"""`qnlp reproduce`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from typer import Argument, Option

from qnlp_core.cli.terminal import Model, progress_bar, show, tell

if TYPE_CHECKING:
    import pandas as pd

    from qnlp_core.explain.reading import Reading
    from qnlp_core.studies.tables import Tables

reproduce = typer.Typer(help="Rebuild the measured tables.", no_args_is_help=True)
File = Annotated[Path, Argument(help="A labelled file, such as phrasebank.csv.")]
Split = Annotated[str, Option(help="The split to measure on; every row if the file has no splits.")]
Data = Annotated[Path, Option(help="The folder of the data files.")]
Output = Annotated[Path | None, Option(help="Also write the tables here, as .csv or .md.")]


def emit(tables: "Tables", output: Path | None) -> None:
    from qnlp_core.files.atomic import write_text
    from qnlp_core.studies.tables import as_csv, as_markdown

    show(as_markdown(tables))
    if output:
        write_text(
            output, as_csv(tables).decode() if output.suffix == ".csv" else as_markdown(tables)
        )
        tell(f"Wrote {output}.")


def labelled_rows(file: Path, split: str) -> "pd.DataFrame":
    from qnlp_core.files.labelled import read_labelled
    from qnlp_core.files.table import Table

    table = Table(file)
    return read_labelled(table, None if table.find(["split"]) is None else split)


def _readings(model: str, file: Path, split: str) -> "list[Reading]":
    from qnlp_core.models.loading import load_chunk_model
    from qnlp_core.studies.readings import read_labelled_rows

    return read_labelled_rows(load_chunk_model(model), labelled_rows(file, split))[0]


@reproduce.command()
def paper(
    file: File, model: Model = "default", split: Split = "test", output: Output = None
) -> None:
    """Rebuild the first paper's Tables 2 to 5, for its two models and one more."""
    from qnlp_core.files.labelled import read_labelled
    from qnlp_core.files.table import Table
    from qnlp_core.models.loading import load_chunk_model
    from qnlp_core.studies.paper import PAPER_MODELS, paper_tables

    models = [load_chunk_model(name) for name in dict.fromkeys([*PAPER_MODELS, model])]
    dev = read_labelled(Table(file), classes=models[0].classes).query("split == 'dev'")
    with progress_bar() as progress:
        tables = paper_tables(models, labelled_rows(file, split), dev, progress)
    emit(tables, output)


@reproduce.command()
def faithfulness(
    file: File, model: Model = "default", split: Split = "test", output: Output = None
) -> None:
    """DC, PR and MVR for every family, deletion tests, and invariance."""
    from qnlp_core.studies.faithfulness import faithfulness_tables

    with progress_bar() as progress:
        tables = faithfulness_tables(_readings(model, file, split), progress)
    emit(tables, output)


@reproduce.command()
def rationales(
    file: Annotated[Path, Argument(help="A labelled file with a column spans of marked phrases.")],
    model: Model = "default",
    split: Split = "test",
    teacher: Annotated[
        Path | None, Option(help="A fine-tuned encoder's folder, with the model's classes.")
    ] = None,
    rows: Annotated[
        int | None, Option(min=1, help="Compare with the teacher on this many sentences.")
    ] = None,
    output: Output = None,
) -> None:
    """Top words against marked phrases and deletion, beside SHAP and integrated gradients."""
    from qnlp_core.loading import load_model
    from qnlp_core.studies.peers import explained_teacher
    from qnlp_core.studies.rationales import rationale_tables

    labelled, loaded = labelled_rows(file, split), load_model(model)
    peer = explained_teacher(teacher, len(loaded.classes)) if teacher else None
    with progress_bar() as progress:
        tables = rationale_tables(loaded, labelled, peer, rows, progress)
    emit(tables, output)


@reproduce.command()
def hardware(
    file: File,
    model: Model = "default",
    split: Split = "test",
    output: Output = None,
    prices_only: Annotated[bool, Option("--prices-only", help="Skip the slower tables.")] = False,
) -> None:
    """Cost beside paper-transformer, adaptive shots, coverage of intervals, and noise."""
    from qnlp_core.studies.hardware import error_tables, price_tables

    ours, papers = (_readings(name, file, split) for name in (model, "paper-transformer"))
    with progress_bar() as progress:
        tables = price_tables(ours, papers, progress)
        if not prices_only:
            tables |= error_tables(ours, progress)
    emit(tables, output)


@reproduce.command()
def baselines(
    data: Data = Path(),
    model: Model = "default",
    work: Annotated[Path, Option(help="Where the teacher and the checkpoints are kept.")] = Path(
        "work"
    ),
    save: Annotated[bool, Option("--save", help="Write the result on the model's card.")] = False,
    output: Output = None,
) -> None:
    """A model beside a constant, an SVM, its teacher and two controls, each trained afresh."""
    from qnlp_core.models.loading import load_chunk_model
    from qnlp_core.studies.baselines import baseline_scores
    from qnlp_core.studies.tables import score_table
    from qnlp_core.training.recipe import Recipe
    from qnlp_core.training.setup import prepare

    loaded = load_chunk_model(model)
    with progress_bar() as progress:
        setup = prepare(Recipe.model_validate(loaded.card.recipe), data, work, "cpu", progress)
        found = baseline_scores(setup, work, progress)
    ours = [score for score in loaded.card.scores if score.split == "test"]
    emit(
        {"Macro-F1, with 95% bootstrap intervals": score_table({loaded.name: ours, **found})},
        output,
    )
    if save:
        loaded.bundle.write_card(loaded.card.model_copy(update={"baselines": found}))
