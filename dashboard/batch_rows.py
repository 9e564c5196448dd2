"""Batch's table of rows, with its search, filters and sort order, which outlast the page."""

import streamlit as st

from qnlp_core.batch.screening import Filter, Screening, SortOrder
from qnlp_dashboard import state, widgets
from qnlp_dashboard.text import literal

MAX_SHOWN = 20_000


def show_rows(screening: Screening, classes: list[str]) -> None:
    first, second, third, fourth = st.columns(4, vertical_alignment="bottom")
    columns = ["any column", *screening.table.columns]
    search = first.text_input("Search for", **state.bound("search", ""))
    column = second.selectbox("in", columns, **state.bound("search in", columns[0], columns))
    verdicts = third.multiselect("Verdict", classes, **state.bound("classes", [], classes))
    flagged = fourth.checkbox("Flagged only", **state.bound("flagged", False))
    disagreeing = screening.labels is not None and fourth.checkbox(
        "Differs from the file's label", **state.bound("disagreeing", False)
    )
    order: SortOrder | None = state.get("order")
    order = order if order and order.column in screening.reviewed else None

    def sort_by(name: str) -> None:
        """Each click on a heading goes one step on: ascending, descending, the file's own order."""
        if order is None or order.column != name:
            state.put("order", SortOrder(name))
        else:
            state.put("order", None if order.descending else SortOrder(name, descending=True))

    wanted = Filter(
        search, None if column == columns[0] else column, verdicts, flagged, disagreeing
    )
    shown = screening.rows(wanted, order)
    way = (
        order
        and f", by {literal(order.column)} ({'descending' if order.descending else 'ascending'})"
    )
    more = f" The first {MAX_SHOWN:,} are shown." if len(shown) > MAX_SHOWN else ""
    listed, how = screening.for_display(shown[:MAX_SHOWN]), f"{len(shown):,} rows{way or ''}.{more}"
    if (clicked := widgets.clickable_table(listed, "rows", how, on_heading=sort_by)) is not None:
        item = screening.items[clicked]
        state.open_in_explain(item.text, int(clicked), place=item.place)
