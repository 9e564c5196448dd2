"""A table of texts with their labels."""

from collections.abc import Sequence

import pandas as pd

from qnlp_core.errors import FileError
from qnlp_core.files.header import LABEL_NAMES
from qnlp_core.files.table import Table


def class_name(label: str) -> str:
    return " ".join(label.split()).casefold()


def read_labelled(
    table: Table,
    split: str | None = None,
    label_column: str | None = None,
    classes: Sequence[str] | None = None,
) -> pd.DataFrame:
    """The table's columns, with `text`, `label` and `split` under those names.

    Labels and splits are in lower case; `split` is empty where the file has none.
    """
    name = table.path.name
    text = table.text_column()
    label = table.named(label_column) if label_column else table.label_column()
    if label is None:
        raise FileError(
            f"{name} has no column of labels. Call it one of: {', '.join(LABEL_NAMES)}."
        )
    rows = []
    for number, (cells, problem) in enumerate(table, 1):
        if problem:
            raise FileError(f"Row {number} of {name}: {problem}")
        rows.append(cells)
    frame = pd.DataFrame(rows, columns=table.columns, dtype=object)
    splits = table.named("split") if split else table.find(["split"])
    frame = frame.assign(
        text=frame.iloc[:, text],
        label=frame.iloc[:, label].map(class_name),
        split="" if splits is None else frame.iloc[:, splits].map(class_name),
    )
    if split:
        found = sorted(set(frame["split"]))
        frame = frame[frame["split"] == class_name(split)]
        if frame.empty:
            raise FileError(f"{name} has no split {split!r}. It has: {', '.join(found[:10])}.")
    if frame.empty:
        raise FileError(f"{name} has a header but no rows.")
    for index, value in frame["label"].items():
        if not value or (classes is not None and value not in classes):
            cause = f"the label {value!r}" if value else "no label"
            known = f" The classes are: {', '.join(classes)}." if classes else ""
            raise FileError(f"Row {index + 1} of {name} has {cause}.{known}")
    return frame.reset_index(drop=True)
