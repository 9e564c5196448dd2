"""`qnlp evaluate`."""

import json
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from qnlp_core.cli import tables, terminal
from qnlp_core.cli.terminal import AsJson, LabelColumn, Model, TextColumn, TorchDevice, show, tell
from qnlp_core.errors import FileError, OptionError

if TYPE_CHECKING:
    from qnlp_core.validation.validation import Validation

_LISTED = 3  # failing pairs of a test, or differing rows
_SLICES = 20


def _share(text: str) -> float:
    try:
        return round(float(text.removesuffix("%")) / (100 if text.endswith("%") else 1), 12)
    except ValueError:
        raise OptionError(f"--max-error takes a share, such as 3% or 0.03, not {text!r}.") from None


def _lines(path: Path) -> list[str]:
    from qnlp_core.files.decoding import decoded
    from qnlp_core.files.source import reading

    with reading(path), path.open("rb") as stream:
        return decoded(stream).read().splitlines()


def _check_outputs(inputs: list[Path | None], outputs: list[Path | None]) -> None:
    taken = {path.resolve() for path in inputs if path}
    for path in filter(None, outputs):
        if path.resolve() in taken or path.is_dir():
            raise FileError(
                f"{path} is a folder, or is already used by this command. Choose another."
            )
        taken.add(path.resolve())


def _show_scores(validation: "Validation") -> None:
    if not (evaluation := validation.evaluation):
        return
    found = validation.scores()
    show(f"rows      {found['rows']}\naccuracy  {found['accuracy']:.3f}")
    show(
        "macro-F1  {:.3f}  (95%: {:.3f} to {:.3f})".format(
            found["macro_f1"], *found["macro_f1_interval"]
        )
    )
    show(f"ECE       {found['ece']:.3f}")
    if (accuracy := found["unflagged_accuracy"]) is not None:
        show(f"unflagged {found['unflagged_share']:.1%} of rows, {accuracy:.1%} right")
    terminal.show_table(evaluation.class_table())
    slices = validation.slice_table()
    show(f"\nSlices, worst first{f' ({_SLICES} of {len(slices)})' * (len(slices) > _SLICES)}")
    terminal.show_table(slices[:_SLICES])


def _show_findings(validation: "Validation") -> None:
    from qnlp_core.models.drift import describe_drift

    _show_scores(validation)
    for comparison in validation.comparisons:
        show(f"\nComparison\n{comparison.describe()}")
        for at, row in comparison.differing()[:_LISTED].iterrows():
            show(f"  row {at + 1}, {row['predicted']} against {row['other']}: {row['text']!r:.200}")
    show("\nRobustness")
    terminal.show_table(validation.robustness_table())
    for outcome in validation.robustness:
        for pair in outcome.failures[:_LISTED]:
            change = f"{pair.verdict_before}, then {pair.verdict_after or 'no verdict'}"
            show(f"  {outcome.test} ({change}): {pair.before!r:.200} -> {pair.after!r:.200}")
    if validation.review_bar:
        show(f"\nReview bar\n{validation.review_bar.describe()}")
    show(f"\nDrift\n{describe_drift(validation.drift)}")
    show("\nFaithfulness")
    terminal.show_table(validation.faithfulness_table())
    show(f"\nThe rows' SHA-256 is {validation.data.rows_sha256()}")


def evaluate(
    file: Annotated[Path, Argument(help="A CSV, TSV, Excel, JSON Lines or text file.")],
    model: Model = "default",
    split: Annotated[str | None, Option(help="Only the rows of this split, such as test.")] = None,
    text_column: TextColumn = None,
    label_column: LabelColumn = None,
    labels: Annotated[
        str, Option(help="The class of each label, as in 1=positive,0=neutral,-1=negative.")
    ] = "",
    about_column: Annotated[
        str | None, Option(help="The column that names the company that each row's verdict is for.")
    ] = None,
    slice_column: Annotated[
        list[str] | None, Option(help="Score each value of this column apart. Repeatable.")
    ] = None,
    compare_column: Annotated[
        str | None, Option(help="The column that holds another model's answers.")
    ] = None,
    compare_labels: Annotated[
        str, Option(help="As --labels, for that column, if it spells them otherwise.")
    ] = "",
    compare_model: Annotated[str | None, Option(help="Another model to compare with.")] = None,
    names: Annotated[
        Path | None, Option(help="Your own company names to test with, one on each line.")
    ] = None,
    max_error: Annotated[
        str,
        Option(help="The share of the unflagged rows that may be wrong, to choose a review bar."),
    ] = "3%",
    save_model: Annotated[
        Path | None, Option(help="Save a copy of the model with that bar in this folder.")
    ] = None,
    report: Annotated[Path | None, Option(help="Write the validation report (HTML) here.")] = None,
    output: Annotated[Path | None, Option(help="Write the rows with their results (CSV).")] = None,
    sheet: tables.Sheet = None,
    header_row: tables.HeaderRow = None,
    separator: tables.Separator = None,
    quotes: tables.Quotes = None,
    encoding: tables.FileEncoding = None,
    device: TorchDevice = "cpu",
    as_json: AsJson = False,
) -> None:
    """Validate a model on your own file: scores, slices, robustness and the review bar."""
    import qnlp_core
    from qnlp_core.files.atomic import write_bytes, write_text
    from qnlp_core.files.export import frame_csv
    from qnlp_core.files.layout import FileLayout
    from qnlp_core.files.table import Table
    from qnlp_core.models.bundle import check_destination
    from qnlp_core.validation.labels import parse_mapping

    table = Table(
        file, None, text_column, FileLayout(sheet, header_row, separator, quotes, encoding)
    )
    _check_outputs([file, names], [report, output])
    if save_model:
        check_destination(save_model)
    mapping, other_mapping = parse_mapping(labels), parse_mapping(compare_labels)
    own_names, share = _lines(names) if names else [], _share(max_error)
    validation = qnlp_core.load(model, device).evaluate(
        table,
        label_column=label_column,
        labels=mapping,
        split=split,
        about_column=about_column,
        slice_column=slice_column or (),
        compare_column=compare_column,
        compare_labels=other_mapping,
        compare_model=compare_model,
        names=own_names,
        max_error=share,
    )
    with terminal.progress_bar() as progress, validation.reporting_to(progress):
        summary = validation.summary()
    for line in (table.describe(), *validation.notes()):
        tell(line)
    if report:
        write_text(report, validation.report_html())
        tell(f"Wrote {report}.")
    if output:
        write_bytes(output, frame_csv(validation.rows()))
        tell(f"Wrote {output}.")
    if as_json:
        print(json.dumps(summary, allow_nan=False))
    else:
        _show_findings(validation)
    if save_model:
        validation.save_model(save_model)
        tell(f"Wrote {save_model}. Use it with --model.")
