"""The rows of a table with their results beside them. Every way of running a batch ends here."""

from collections.abc import Sequence
from functools import partial
from typing import TYPE_CHECKING

from qnlp_core.batch.jobs import Job, Output
from qnlp_core.errors import TextError
from qnlp_core.files.table import Row, Table, unique_names
from qnlp_core.models.results import Verdict, result_columns, result_row
from qnlp_core.progress import Progress

if TYPE_CHECKING:
    from qnlp_core.models.classifier import Classifier

BLOCK = 1000


def output_columns(columns: Sequence[str], classes: Sequence[str], *reserved: str) -> list[str]:
    """An input column that bears a result's name is kept, with a number after it."""
    results = result_columns(classes)
    return [*unique_names(columns, taken=[*results, *reserved]), *results]


def judge_rows(model: "Classifier", rows: Sequence[Row], column: int) -> list[Verdict | TextError]:
    verdicts = model.judge([row.cells[column] for row in rows])
    return [TextError(r.problem) if r.problem else v for r, v in zip(rows, verdicts, strict=True)]


def result_cells(verdict: Verdict | TextError, classes: Sequence[str]) -> list[object]:
    """Probabilities keep six decimals, past which processors differ."""
    return [round(v, 6) if isinstance(v, float) else v for v in result_row(verdict, classes)]


def output_rows(
    rows: Sequence[Row], verdicts: Sequence[Verdict | TextError], classes: Sequence[str]
) -> list[list[object]]:
    pairs = zip(rows, verdicts, strict=True)
    return [[*row.cells, *result_cells(verdict, classes)] for row, verdict in pairs]


def _score_rows(column: int, model: "Classifier", rows: list[Row], progress: Progress) -> Output:
    return Output(output_rows(rows, judge_rows(model, rows, column), model.classes))


def row_job(table: Table) -> Job:
    """One verdict for each row."""
    column = table.text_column()
    return Job(
        inputs=[table.path],
        settings=f"rows {table.layout} {column}",
        message=table.describe(),
        columns=partial(output_columns, table.columns),
        total=table.count(),
        units=table.__iter__,
        block_size=BLOCK,
        score=partial(_score_rows, column),
    )
