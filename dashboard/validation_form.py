"""The Evaluate page's choices: which columns hold what, and what the labels mean."""

from typing import Any

import streamlit as st

from qnlp_core.errors import FileError
from qnlp_core.validation.data import Cells, Columns
from qnlp_core.validation.labels import LEAVE_OUT, proposed
from qnlp_dashboard import picker, state
from qnlp_dashboard.text import literal

_MOST_LABELS = 30
_ALL_ROWS = "all rows"


def _mapping(
    cells: Cells, column: str | None, split: str | None, classes: list[str], key: object
) -> dict[str, str] | None:
    """A box for each spelling, unless all are classes. None while any box is empty."""
    proposal = proposed(cells.spellings(column, split), classes)
    if len(proposal) > _MOST_LABELS:
        raise FileError(
            f"The column {column!r} has {len(proposal):,} different values, too many for labels."
        )
    if all(label == name for label, name in proposal.items()):
        return {}
    st.caption(f"What the values of “{literal(column)}” mean. Numbers are never guessed.")
    options = [*classes, LEAVE_OUT]
    with st.container(horizontal=True):
        chosen = {
            label: st.selectbox(
                f"“{literal(label[:40])}” means",
                options,
                None,
                lambda name: name or "no label",
                placeholder="Choose",
                width=170,
                **state.bound(f"means.{key}.{column}.{label}", name, options),
            )
            for label, name in proposal.items()
        }
    settled = {label: name for label, name in chosen.items() if name is not None}
    return settled if len(settled) == len(chosen) else None


def choices(cells: Cells, classes: list[str], key: object) -> tuple[Columns, str | None]:
    """The chosen columns, and the model to compare with. The page stops while a choice is open."""
    text = cells.table.columns[cells.table.text_column()]
    columns = [name for name in cells.table.columns if name != text]

    def optional(
        label: str, options: list[str], default: str | None = None, **more: Any
    ) -> str | None:
        bound = state.bound(f"{label}.{key}", default, [None, *options])
        return st.selectbox(label, options, None, placeholder="None", width=170, **bound | more)

    with st.container(horizontal=True):
        label = optional("Labels", columns, cells.usual_label_column())
        splits = [_ALL_ROWS, *sorted(set(cells.splits()) - {""})]
        split = None
        if len(splits) > 1:
            bound = state.bound(f"split.{key}", _ALL_ROWS, splits)
            split = st.selectbox("Rows", splits, width=130, **bound)
            split = None if split == _ALL_ROWS else split
        about = optional("Verdict for the name in", columns)
        compare = optional("Compare with a column", columns)
        others = [name for name in picker.choices() if name != picker.chosen()]
        other = optional("Compare with a model", others, format_func=picker.short_name)
        bound = state.bound(f"slices.{key}", [], columns)
        slices = st.multiselect("Slice by", columns, placeholder="None", width=170, **bound)
    if not (label or compare or other):
        st.info("Choose the column that holds the labels, or something to compare the model with.")
        st.stop()
    if label and label == compare:
        st.info("The labels and the other model's answers cannot be the same column.")
        st.stop()
    labels, answers = (_mapping(cells, name, split, classes, key) for name in (label, compare))
    if labels is None or answers is None:
        st.info("Choose what each label means.")
        st.stop()
    return Columns(label, labels, split, about, slices, compare, answers), other
