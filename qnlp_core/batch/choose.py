"""Choosing the job that `qnlp predict` runs for a path and its options."""

from pathlib import Path

from qnlp_core.batch.documents import LEVELS, files_job, long_rows_job
from qnlp_core.batch.jobs import PredictionJob
from qnlp_core.batch.rows import row_job
from qnlp_core.documents.reading import DOCUMENT_FORMATS, is_document
from qnlp_core.errors import FileError, OptionError
from qnlp_core.files.formats import FORMATS
from qnlp_core.files.layout import FileLayout
from qnlp_core.files.table import Table

ROW = "row"
ENDINGS = list(FORMATS | DOCUMENT_FORMATS)


def job_for(
    path: Path,
    by: str | None = None,
    text_column: str | None = None,
    about_column: str | None = None,
    layout: FileLayout | None = None,
) -> PredictionJob:
    """By default a table gives a row for each row, and a document a row for each sentence."""
    layout, ending = layout or FileLayout(), path.suffix.lower()
    if by not in (None, ROW, *LEVELS):
        raise OptionError(f"--by must be one of: {', '.join([ROW, *LEVELS])}.")
    if by == "company" and about_column:
        raise OptionError("--by company finds the names itself. Leave --about-column out.")
    if path.is_file() and ending not in ENDINGS:
        raise FileError(f"Cannot read {path}: its name must end in one of {', '.join(ENDINGS)}.")
    as_table = (
        by == ROW or text_column or about_column or layout != FileLayout(encoding=layout.encoding)
    )
    if path.is_dir() or (ending in DOCUMENT_FORMATS and ending not in FORMATS):
        if as_table:
            raise OptionError(
                f"{path} is not a table, so it has no rows or columns to choose. "
                "Use --by sentence, document or company."
            )
    elif as_table or not is_document(path, None, layout.encoding):
        table = Table(path, None, text_column, layout)
        if by in (None, ROW):
            return row_job(table, about_column)
        if as_table or ending != ".txt" or len(table.columns) > 1:
            return long_rows_job(table, by, about_column)
    return files_job(path, by or "sentence", layout.encoding)
