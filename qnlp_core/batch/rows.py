"""The rows of a table with their results beside them. Every way of running a batch ends here."""

from collections.abc import Sequence
from functools import partial
from typing import TYPE_CHECKING, NamedTuple

from qnlp_core.batch.jobs import Output, PredictionJob
from qnlp_core.errors import TextError
from qnlp_core.files.table import Row, Table, unique_names
from qnlp_core.models.results import Verdict, result_columns, result_row
from qnlp_core.progress import Progress

if TYPE_CHECKING:
    from qnlp_core.models.classifier import Classifier

BLOCK = 1000


class InputColumns(NamedTuple):
    """Which of a row's cells is its text, and which names the company that it is predicted for."""

    text: int
    about: int | None = None

    @classmethod
    def of(cls, table: Table, about_column: str | None = None) -> "InputColumns":
        return cls(table.text_column(), table.named(about_column) if about_column else None)

    def name_in(self, row: Row) -> str | None:
        return None if self.about is None else row.cells[self.about].strip() or None


def output_columns(columns: Sequence[str], classes: Sequence[str], *reserved: str) -> list[str]:
    """The output's header. An input column that has a result's name gets a number after it."""
    results = result_columns(classes)
    return [*unique_names(columns, taken=[*results, *reserved]), *results]


def predict_rows(
    model: "Classifier", rows: Sequence[Row], columns: InputColumns
) -> list[Verdict | TextError]:
    texts = [row.cells[columns.text] for row in rows]
    verdicts = model.verdicts(texts, list(map(columns.name_in, rows)))
    return [TextError(r.problem) if r.problem else v for r, v in zip(rows, verdicts, strict=True)]


def result_cells(verdict: Verdict | TextError, classes: Sequence[str]) -> list[object]:
    """One row's results. Probabilities keep six decimals, past which processors differ."""
    return [round(v, 6) if isinstance(v, float) else v for v in result_row(verdict, classes)]


def output_rows(
    rows: Sequence[Row], verdicts: Sequence[Verdict | TextError], classes: Sequence[str]
) -> list[list[object]]:
    pairs = zip(rows, verdicts, strict=True)
    return [[*row.cells, *result_cells(verdict, classes)] for row, verdict in pairs]


def _score_rows(
    columns: InputColumns, model: "Classifier", rows: list[Row], progress: Progress
) -> Output:
    return Output(output_rows(rows, predict_rows(model, rows, columns), model.classes))


def row_job(table: Table, about_column: str | None = None) -> PredictionJob:
    """One verdict for each row."""
    columns = InputColumns.of(table, about_column)
    return PredictionJob(
        inputs=[table.path],
        settings=f"rows {table.layout} {columns}",
        message=table.describe(),
        columns=partial(output_columns, table.columns),
        total=table.count(),
        units=table.__iter__,
        block_size=BLOCK,
        score=partial(_score_rows, columns),
    )
