"""`qnlp train`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from qnlp_core.cli.tables import FileEncoding, HeaderRow, Quotes, Separator, Sheet
from qnlp_core.cli.terminal import LabelColumn, TextColumn, TorchDevice, progress_bar, show, tell


def train(
    source: Annotated[
        str,
        Argument(
            metavar="RECIPE_OR_FILE", help="A recipe's name or .toml file, or a labelled file."
        ),
    ],
    output: Annotated[Path, Option(help="The folder for the new bundle.")],
    start_from: Annotated[
        str | None, Option("--from", help="Start from this model's weights.")
    ] = None,
    data: Annotated[Path | None, Option(help="The folder of a recipe's data files.")] = None,
    work: Annotated[Path | None, Option(help="Where checkpoints and the teacher are kept.")] = None,
    epochs: Annotated[int | None, Option(min=1)] = None,
    seed: Annotated[int | None, Option(min=0)] = None,
    text_column: TextColumn = None,
    label_column: LabelColumn = None,
    sheet: Sheet = None,
    header_row: HeaderRow = None,
    separator: Separator = None,
    quotes: Quotes = None,
    encoding: FileEncoding = None,
    device: TorchDevice = "cpu",
) -> None:
    """Train a model. Run the same command again to resume after a kill."""
    from qnlp_core.files.layout import FileLayout
    from qnlp_core.training.recipe import recipe_for

    layout = FileLayout(sheet, header_row, separator, quotes, encoding)
    recipe, folder = recipe_for(
        source, output, start_from, epochs, seed, text_column, label_column, layout
    )

    from qnlp_core.models.loading import check_device
    from qnlp_core.training import train as training

    with progress_bar() as progress:
        model = training.train(recipe, output, data or folder, work, check_device(device), progress)
    for score in model.card.scores:
        show(
            f"{score.data} {score.split}: accuracy {score.accuracy:.3f}, macro-F1 "
            f"{score.macro_f1:.3f} on {score.rows} rows"
        )
    if compared := model.card.compared:
        show(f"{len(model.card.changed)} of {compared:,} unrelated verdicts changed.")
        for change in model.card.changed:
            show(f"  {change.label} -> {change.predicted}: {change.text}")
    tell(f"Wrote {output}. Use it with --model.")
