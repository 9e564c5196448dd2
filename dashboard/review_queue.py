"""Working through the rows of a file that await a person."""

from collections.abc import Sequence
from dataclasses import replace

import pandas as pd
import streamlit as st

from qnlp_core.audit.decisions import Item
from qnlp_core.audit.log import AuditLog
from qnlp_core.audit.queue import ReviewQueue, next_in_turn
from qnlp_core.explain.explainer import build_explanation
from qnlp_core.figures.sentence import sentence_html
from qnlp_core.lens import Lens
from qnlp_dashboard import review, state, widgets
from qnlp_dashboard.settings import ServerSettings

_LISTED = 500  # rows in the drop-down list, round the one on show
_FIRST, _SECOND = "Awaiting a decision", "Awaiting a second reviewer"


def queue_of(model: str, items: Sequence[Item], results: pd.DataFrame, key: object) -> ReviewQueue:
    """The queue of a screened file, with the sample that was last drawn from it, on any day.

    Args:
        model: The model's hash.
        items: What each row's decision holds for.
        results: For each row, `predicted`, `needs_review` and `error`.
        key: Anything that changes when the rows do.
    """

    def opened() -> ReviewQueue:
        queue = ReviewQueue(items, results)
        state.put(
            "sample",
            None if ServerSettings.current().demo else queue.latest_of(AuditLog().samples()),
        )
        state.put("queue row", None)
        return queue

    queue = state.remembered("queue rows", (key, model), opened)
    decisions, sample = review.decisions(model), state.get("sample")
    return state.remembered(
        "queue",
        (key, model, decisions, sample),
        lambda: replace(queue, decisions=decisions, sample=sample),
    )


def _sample_form(queue: ReviewQueue) -> None:
    def draw() -> None:
        size, seed = st.session_state["sample size"], st.session_state["sample seed"]
        state.put("sample", queue.draw(size, seed) if size else None)

    drawn = queue.sample
    with st.expander("Add a random sample of the unflagged rows"), st.form("sample", border=False):
        st.caption(
            f"Confident mistakes lie among the {len(queue.unflagged):,} unflagged rows. "
            "Deciding a sample of them measures how many there are. The same seed draws the same "
            "rows, and each decision is logged with its sample."
        )
        with st.container(horizontal=True, vertical_alignment="bottom"):
            st.number_input(
                "Rows to sample", 0, None, drawn.size if drawn else 50, key="sample size"
            )
            st.number_input("Seed", 0, None, drawn.seed if drawn else 0, key="sample seed")
            st.form_submit_button("Add to the queue", on_click=draw)
    if drawn:
        st.markdown(f"The queue holds {drawn.describe()}. {queue.sample_result().describe()}")


def _chosen_row(queue: ReviewQueue, order: Sequence[int], rows: list[int]) -> int:
    """After a save, the queue goes on from the row that was decided."""
    row = next_in_turn(state.get("queue row"), order, rows)
    state.put("queue row", row)
    first = max(0, rows.index(row) - _LISTED // 2)
    sampled = set(queue.sampled)

    def label(at: int) -> str:
        return f"{at + 1}. {'(sampled) ' if at in sampled else ''}{queue.items[at].text[:120]}"

    listed = rows[first : first + _LISTED]
    st.selectbox("Row", listed, format_func=label, **state.bound("queue row", row))
    return row


def show(queue: ReviewQueue, lens: Lens) -> None:
    _sample_form(queue)
    stages = [_FIRST, _SECOND]
    stage = st.radio(
        "Show",
        stages,
        horizontal=True,
        label_visibility="collapsed",
        **state.bound("stage", _FIRST),
    )
    rows = queue.waiting if stage == _FIRST else queue.unsigned
    if not rows:
        review.show_refusal()
        awaited = "a decision" if stage == _FIRST else "a second reviewer"
        st.success(f"No row awaits {awaited}. The table and the report are below.")
        return
    row = _chosen_row(queue, queue.order if stage == _FIRST else range(len(queue.items)), rows)
    text, about, place = queue.items[row]
    record = build_explanation(lens.read(text, about or None))
    widgets.verdict(record, lens.model)
    st.html(sentence_html(record))
    sample = queue.sample.to_json() if queue.sample and row in queue.sampled else ""
    review.decision_form(record, lens.model.bundle, place, sample, second_review=stage == _SECOND)
