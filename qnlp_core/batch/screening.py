"""A screened file, held in memory to be searched, filtered and reviewed."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import zip_longest
from typing import NamedTuple

import pandas as pd

from qnlp_core.audit.decisions import Decision, Item, Place
from qnlp_core.batch.jobs import blocks
from qnlp_core.batch.rows import BLOCK, InputColumns, output_columns, output_rows, predict_rows
from qnlp_core.batch.tone import PredictedDocument
from qnlp_core.errors import FileError, TextError
from qnlp_core.files.labelled import class_name
from qnlp_core.files.table import Table
from qnlp_core.models.classifier import Classifier
from qnlp_core.models.drift import drift_table
from qnlp_core.models.polarity import as_class
from qnlp_core.models.results import Verdict
from qnlp_core.progress import Progress, quiet

_UNDECIDED = Decision("", "", "", "")


@dataclass(frozen=True)
class Filter:
    search: str = ""
    column: str | None = None  # where to search; None for every column
    classes: Sequence[str] = ()
    flagged: bool = False
    disagreeing: bool = False


class SortOrder(NamedTuple):
    column: str
    descending: bool = False


def _sort_key(cells: pd.Series) -> pd.Series:
    """A file's own cells are all text, but a column of numbers must sort as numbers."""
    filled = cells.where(cells != "")
    numbers = pd.to_numeric(filled, errors="coerce")
    return numbers if numbers.count() == filled.count() else filled.str.casefold()


@dataclass(frozen=True)
class Screening:
    name: str
    table: pd.DataFrame  # as `qnlp predict` writes it
    texts: pd.Series
    labels: pd.Series | None  # the file's own
    drift: pd.DataFrame | None
    decisions: Mapping[Item, Decision] = field(default_factory=dict)
    places: Sequence[Place] = ()  # for the sentences of a document

    @cached_property
    def items(self) -> list[Item]:
        """What each row's decision holds for."""
        return [Item(text, place=place) for text, place in zip_longest(self.texts, self.places)]

    @cached_property
    def reviewed(self) -> pd.DataFrame:
        """The table, with each row's decision."""
        found = [self.decisions.get(item, _UNDECIDED) for item in self.items]
        return self.table.join(pd.DataFrame(found, dtype=object))

    def rows(self, wanted: Filter, order: SortOrder | None = None) -> pd.DataFrame:
        frame = self.reviewed
        if wanted.classes:
            frame = frame[frame["predicted"].isin(wanted.classes)]
        if wanted.flagged:
            frame = frame[frame["needs_review"]]
        if wanted.disagreeing and self.labels is not None:
            labels = self.labels[frame.index]
            frame = frame[
                (labels != "") & (frame["predicted"] != "") & (labels != frame["predicted"])
            ]
        if wanted.search and len(frame):
            cells = frame[[wanted.column]] if wanted.column else frame
            found = cells.apply(
                lambda c: c.astype(str).str.contains(wanted.search, case=False, regex=False)
            )
            frame = frame[found.any(axis=1)]
        if order:
            ascending = not order.descending
            frame = frame.sort_values(
                order.column, ascending=ascending, kind="stable", key=_sort_key
            )
        return frame

    def class_mix(self, classes: Sequence[str]) -> dict[str, float]:
        counts = self.table["predicted"].value_counts().reindex(classes, fill_value=0)
        return (counts / max(1, counts.sum())).to_dict()

    def for_display(self, rows: pd.DataFrame) -> pd.DataFrame:
        """The table with the text and the verdict first, however many columns the file has."""
        first = [self.texts.name, "predicted", "needs_review", "decided"]
        return rows[[*first, *(name for name in rows.columns if name not in first)]]

    def for_report(self) -> pd.DataFrame:
        columns = ["predicted", "needs_review", "error", "review_reason", *Decision._fields]
        frame = self.reviewed[columns].assign(text=self.texts)
        return frame if self.labels is None else frame.assign(label=self.labels)

    def examples(self) -> pd.DataFrame | None:
        """The rows that the file itself labels."""
        if self.labels is None:
            return None
        return pd.DataFrame({"text": self.texts, "label": self.labels})[self.labels != ""]


def screen(table: Table, model: Classifier, progress: Progress = quiet) -> Screening:
    column, total = table.text_column(), table.count()
    if not total:
        raise FileError(f"{table.path.name} has a header but no rows.")
    rows: list[list[object]] = []
    verdicts: list[Verdict | TextError] = []
    for block in blocks(table, BLOCK):
        verdicts += (predicted := predict_rows(model, block, InputColumns(column)))
        rows += output_rows(block, predicted, model.classes)
        progress("Screening", len(rows), total)
    frame = pd.DataFrame(
        rows, columns=output_columns(table.columns, model.classes, *Decision._fields)
    )
    label = table.label_column()
    labels = (
        None
        if label is None
        else frame.iloc[:, label].map(lambda name: as_class(class_name(name), model.classes))
    )
    if labels is not None and not labels.isin(model.classes).any():
        labels = None  # a column of topics, say, which no verdict can agree with
    moved = drift_table(model.card, model.classes, verdicts, labels)
    return Screening(table.path.name, frame, frame.iloc[:, column], labels, moved)


def screen_document(predicted: PredictedDocument, placed: bool = True) -> Screening:
    """With `placed`, a decision holds for one place in this document, and not for its text."""
    name, sha256, table = predicted.document.name, predicted.document.sha256, predicted.table
    places = [Place(sha256, each.start, name, each.page) for each in predicted.sentences if placed]
    moved = drift_table(predicted.model.card, predicted.model.classes, predicted.verdicts)
    return Screening(name, table, table["text"], None, moved, places=places)
