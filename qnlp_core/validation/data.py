"""The rows that a model is validated on, read from a table."""

import hashlib
import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

import pandas as pd
from pydantic import Field

from qnlp_core.errors import FileError
from qnlp_core.files.header import LABEL_NAMES
from qnlp_core.files.labelled import class_name
from qnlp_core.files.table import Table, unique_names
from qnlp_core.frozen import Frozen
from qnlp_core.validation.labels import label_mapping, proposed, spelling

SPLIT = "split"


@dataclass(frozen=True)
class Columns:
    """Which of a table's columns hold what. `Lens.evaluate` describes each."""

    label: str | None = None
    labels: Mapping[str, str] = field(default_factory=dict)
    split: str | None = None
    about: str | None = None
    slices: Sequence[str] = ()
    compare: str | None = None
    compare_labels: Mapping[str, str] = field(default_factory=dict)


class Example(Frozen):
    row: int = Field(ge=1, lt=2**31)  # among the file's rows, from 1
    text: str
    about: str = ""
    label: str = ""  # a class, or empty where the file gives none
    other: str = ""  # another model's answer, likewise
    slices: list[str] = []  # a value for each slice column
    problem: str = ""  # why the row could not be read


class Dataset(Frozen):
    """All that a validation knows of a file. A report holds it, to be computed again."""

    name: str
    file_sha256: str
    split: str | None
    training_rows: int  # those that the file itself marks as for training
    label_column: str | None
    labels: dict[str, str]
    about_column: str | None
    slice_columns: list[str]
    compare_column: str | None
    compare_labels: dict[str, str]
    examples: list[Example]

    def fits(self, classes: Sequence[str]) -> bool:
        """Whether the rows are in order, and each has these classes and the slice columns."""
        numbers, allowed = [example.row for example in self.examples], {"", *classes}
        return (
            bool(numbers)
            and numbers == sorted(set(numbers))
            and all(
                {each.label, each.other} <= allowed and len(each.slices) == len(self.slice_columns)
                for each in self.examples
            )
        )

    def rows_sha256(self) -> str:
        rows = [list(example.model_dump().values()) for example in self.examples]
        return hashlib.sha256(json.dumps(rows).encode()).hexdigest()


def as_table(data: pd.DataFrame | Table | str | Path, text_column: str | None = None) -> Table:
    """A DataFrame is read as a file of the same cells would be."""
    if isinstance(data, Table):
        return data.with_text_column(data.named(text_column)) if text_column else data
    if isinstance(data, str | Path):
        return Table(Path(data), text_column=text_column)
    if not isinstance(frame := data, pd.DataFrame):
        raise FileError(f"Expected a DataFrame or a file's path, but got {type(data).__name__}.")
    if frame.empty:
        raise FileError("The table has no rows.")
    names = unique_names([str(name) for name in frame.columns])
    cells = frame.astype(object).where(frame.notna(), "").map(str).itertuples(index=False)
    lines = "".join(f"{json.dumps(dict(zip(names, row, strict=True)))}\n" for row in cells)
    return Table(Path("table.jsonl"), lines.encode(), text_column)


@dataclass(frozen=True)
class Cells:
    """A table in memory. The index of `frame` is each row's number, less one."""

    table: Table
    frame: pd.DataFrame
    problems: list[str]

    @classmethod
    def of(cls, table: Table) -> "Cells":
        rows = list(table)
        if not rows:
            raise FileError(f"{table.path.name} has a header but no rows.")
        frame = pd.DataFrame([row.cells for row in rows], columns=table.columns, dtype=object)
        return cls(table, frame, [row.problem for row in rows])

    def column(self, name: str | None) -> str | None:
        """The table's own spelling of a column's name."""
        return None if name is None else self.table.columns[self.table.named(name)]

    def usual_label_column(self, compare: str | None = None) -> str | None:
        """The column with a usual name for labels, unless that holds another model's answers."""
        name = None if (at := self.table.label_column()) is None else self.table.columns[at]
        return None if name == self.column(compare) else name

    def splits(self) -> pd.Series:
        at = self.table.find([SPLIT])
        return (
            pd.Series("", self.frame.index)
            if at is None
            else self.frame.iloc[:, at].map(class_name)
        )

    def rows_of(self, split: str | None) -> pd.DataFrame:
        if not split:
            return self.frame
        self.table.named(SPLIT)
        if (rows := self.frame[self.splits() == class_name(split)]).empty:
            found = ", ".join(sorted(set(self.splits()))[:10])
            raise FileError(f"{self.table.path.name} has no split {split!r}. It has: {found}.")
        return rows

    def spellings(self, column: str | None, split: str | None) -> list[str]:
        """A column's labels. A row that could not be read has none."""
        rows = self.rows_of(split)
        cells = [""] * len(rows) if column is None else rows[column]
        pairs = zip(rows.index, cells, strict=True)
        return ["" if self.problems[at] else spelling(cell) for at, cell in pairs]

    def labelled(self, split: str, columns: Columns, classes: Sequence[str]) -> pd.DataFrame:
        """The `text` and `label` of a split's rows whose labels are classes. It may have none."""
        texts, spelled = (
            self.frame.iloc[:, self.table.text_column()],
            self.spellings(columns.label, None),
        )
        known = proposed(spelled, classes) | dict(columns.labels)
        rows = pd.DataFrame({"text": texts, "label": list(map(known.get, spelled))})
        return rows[(self.splits() == split) & rows["label"].isin(classes)]

    def dataset(self, classes: Sequence[str], columns: Columns, needs_labels: bool) -> Dataset:
        """The chosen rows, with their labels as classes. A comparison needs no labels."""
        name, split = self.table.path.name, columns.split
        label, about, compare = map(self.column, (columns.label, columns.about, columns.compare))
        if label and label == compare:
            raise FileError(f"The column {label!r} cannot hold both the labels and the answers.")
        if label is None and needs_labels:
            raise FileError(
                f"{name} has no column of labels. Name it with --label-column, or call it one of: "
                f"{', '.join(LABEL_NAMES)}."
            )
        rows, text = self.rows_of(split), self.table.text_column()
        truths, others = self.spellings(label, split), self.spellings(compare, split)
        labels = label_mapping(truths, classes, columns.labels, label or "", "--labels")
        answers = label_mapping(
            others, classes, columns.compare_labels, compare or "", "--compare-labels"
        )
        if needs_labels and not any(labels.values()):
            raise FileError(f"No row of {name} has a label in the column {label!r}.")
        slices = list(dict.fromkeys(filter(None, map(self.column, columns.slices))))
        examples = [
            Example(
                row=at + 1,
                text=cells[self.table.columns[text]],
                about=cells[about].strip() if about else "",
                label=labels.get(truth, ""),
                other=answers.get(other, ""),
                slices=[" ".join(cells[column].split()) for column in slices],
                problem=self.problems[at],
            )
            for (at, cells), truth, other in zip(
                rows.to_dict("index").items(), truths, others, strict=True
            )
        ]
        return Dataset(
            name=name,
            file_sha256=self.table.sha256(),
            split=split,
            training_rows=int((self.splits()[rows.index] == "train").sum()),
            label_column=label,
            labels=labels,
            about_column=about,
            slice_columns=slices,
            compare_column=compare,
            compare_labels=answers,
            examples=examples,
        )
