"""Results, as several pages show them."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import pandas as pd
import plotly.graph_objects as go
import streamlit as st

from qnlp_core.audit.store import keep_if_possible
from qnlp_core.explain.metrics import Metrics
from qnlp_core.explain.record import Explanation
from qnlp_core.figures.probabilities import verdict_html
from qnlp_core.files.export import for_excel, frame_csv, frame_latex
from qnlp_core.models.bundle import Bundle
from qnlp_core.models.classifier import Classifier
from qnlp_core.progress import Progress
from qnlp_dashboard import state
from qnlp_dashboard.access import while_signed_in
from qnlp_dashboard.settings import ServerSettings
from qnlp_dashboard.stage import figure_html, stage
from qnlp_dashboard.text import literal, two_decimals

_UNSCROLLED = 20  # rows
_FEW_COLUMNS = 4
WRAPPING_HEIGHT = 84  # pixels; in a lower row Streamlit cuts text off
_NUMBER = " # "  # no file's column has spaces round its name


def chart(
    drawn: go.Figure,
    key: str,
    caption: str = "",
    data: pd.DataFrame | None = None,
    clickable: bool = False,
) -> Any:
    """A figure that downloads as SVG or PNG, and its `data` as CSV.

    If `clickable`, it returns the custom data of the point that was just clicked, if any.
    """
    if caption:
        st.caption(caption)
    csv = {} if data is None else {key: csv_text(data)}
    return stage(key, figure_html(key), {key: drawn}, csv=csv, clickable=clickable)


def csv_text(frame: pd.DataFrame) -> str:
    return for_excel(frame_csv(frame)).decode()


def download_csv(frame: pd.DataFrame, name: str, label: str = "Download as CSV") -> None:
    st.download_button(
        label,
        while_signed_in(lambda: for_excel(frame_csv(frame))),
        f"{name}.csv",
        "text/csv",
        key=f"csv {name}",
        on_click="ignore",
    )


def download_evidence(label: str, content: Callable[[], str], name: str, bundle: Bundle) -> None:
    """Handing out a record or report keeps its model, so that it can always be verified."""

    def hand_out() -> str:
        if not ServerSettings.current().demo:
            keep_if_possible(bundle)
        return content()

    st.download_button(label, while_signed_in(hand_out), name, on_click="ignore")


def table(frame: pd.DataFrame, name: str = "table") -> None:
    """A table that downloads as CSV or LaTeX, in a file of this name."""
    columns = {
        name: st.column_config.NumberColumn(format="%.3f") for name in frame.select_dtypes("float")
    }
    if len(frame.columns) > _FEW_COLUMNS:  # a long chunk would push its numbers out of view
        columns["chunk"] = st.column_config.TextColumn(width=160)
    height: Any = "content" if len(frame) <= _UNSCROLLED else "auto"
    st.dataframe(frame, height=height, hide_index=True, column_config=columns, placeholder="n/a")
    table_downloads(frame, name)


def table_downloads(frame: pd.DataFrame, name: str) -> None:
    """The links under a table."""
    state.put("tables", number := state.get("tables") + 1)
    formats: dict[str, tuple[str, Callable[[], str]]] = {
        "CSV": ("csv", lambda: csv_text(frame)),
        "LaTeX": ("tex", lambda: frame_latex(frame)),
    }
    row = st.container(
        key=f"table-downloads-{number}", horizontal=True, horizontal_alignment="right", gap="xsmall"
    )
    for label, (ending, content) in formats.items():
        row.download_button(
            label,
            while_signed_in(content),
            f"{name}.{ending}",
            key=f"table-{number}-{ending}",
            on_click="ignore",
            type="tertiary",
        )


def _first_click(key: str, show: Callable[[str], Sequence[Any]]) -> Any:
    """Report a click only once. Streamlit keeps a selection until its widget's key changes."""
    clicks = show(f"{key} {state.get('clicks', 0)}")
    if not clicks:
        return None
    state.put("clicks", state.get("clicks", 0) + 1)
    return clicks[0]


def clickable_table(
    frame: pd.DataFrame,
    key: str,
    caption: str = "",
    wrap: bool = False,
    opens: str = "in Explain",
    on_heading: Callable[[str], None] | None = None,
) -> Any:
    """The index of the row that was just chosen, if any. Rows are shown as their index plus one.

    Tab selects a table's first cell, so the column of numbers must choose nothing. With
    `on_heading`, a click on a heading calls that, in place of a sort that only the browser knows.
    """
    st.caption(f"{caption} Click a row to open it {opens}. By keyboard, → opens and Esc leaves.")
    numbered = frame.set_axis(frame.index + 1).rename_axis(_NUMBER).reset_index()

    def selected(key: str) -> None:
        if on_heading and (columns := st.session_state[key].selection.columns):
            state.put("clicks", state.get("clicks", 0) + 1)
            on_heading(columns[0])

    def show(key: str) -> Sequence[Any]:
        event = st.dataframe(
            numbered,
            key=key,
            hide_index=True,
            on_select=lambda: selected(key),
            selection_mode=["single-cell", "single-column"] if on_heading else "single-cell",
            row_height=WRAPPING_HEIGHT if wrap else None,
            column_config={"text": st.column_config.TextColumn(width=360)},
        )
        return [row for row, column in event.selection.cells if column != _NUMBER]

    row = _first_click(key, show)
    table_downloads(frame, key)
    return None if row is None else frame.index[row]


def verdict(record: Explanation, model: Classifier | None = None, title: str = "") -> None:
    """With the model, a verdict that its thresholds decided quotes them."""
    st.html(
        verdict_html(
            record.label,
            record.probabilities,
            record.review_reasons,
            model.calibration if model else None,
            title=", ".join(filter(None, [title, record.about and f"For {record.about}"])),
            reason=record.reason,
            intervals=record.uncertainty.probabilities if record.uncertainty else None,
        )
    )


def switch(label: str, name: str, options: Sequence[str], default: str | None = None) -> str:
    """A row of choices, of which one is always made. The URL keeps it."""
    chosen = st.segmented_control(
        label,
        options,
        required=True,
        format_func=literal,
        label_visibility="collapsed",
        **state.linked(name, default or options[0], options),
    )
    return chosen or options[0]


def metric_row(found: Metrics) -> None:
    meanings = {
        "dc": "DC: moved the way predicted",
        "pr": "PR: in proportion",
        "mvr": "MVR: steps the wrong way",
    }
    for column, (name, meaning) in zip(st.columns(3), meanings.items(), strict=True):
        column.metric(meaning, two_decimals(getattr(found, name)), help=found.undefined.get(name))


@contextmanager
def progress_bar() -> Iterator[Progress]:
    place = st.empty()

    def progress(task: str, done: int, total: int) -> None:
        place.progress(done / max(total, 1), f"{literal(task)}: {done:,} of {total:,}")

    try:
        yield progress
    finally:
        place.empty()
