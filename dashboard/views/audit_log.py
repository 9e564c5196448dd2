from functools import partial
from itertools import islice

import pandas as pd
import streamlit as st

from qnlp_core.audit.export import exported
from qnlp_core.audit.log import AuditLog
from qnlp_dashboard import review, state, widgets
from qnlp_dashboard.access import signed_in_name
from qnlp_dashboard.text import literal

MAX_SHOWN = 500
# On a shared server each reviewer sees their own entries, since no visitor may see another's text.
log = AuditLog(reviewer=signed_in_name())
st.subheader("Decisions that were saved" if log.reviewer is None else "Your saved decisions")
st.caption(review.what_is_stored())
search = st.text_input(
    "Search the text, reviewer, decision or reason", **state.bound("log search", "")
)
entries = list(islice(log.entries(search, newest_first=True), MAX_SHOWN))
if not entries:
    st.info(
        "No entry matches."
        if search
        else "Nothing yet. Save a decision on the Explain or Batch page."
    )
    st.stop()
frame = pd.DataFrame(entries, [entry.id - 1 for entry in entries])
frame = frame[["text", "predicted", "decided", "reason", "reviewer", "time"]]
if (clicked := widgets.clickable_table(frame, "log", f"The latest {len(entries)}.")) is not None:
    state.open_in_explain(frame["text"][clicked])
with st.container(horizontal=True):
    for label, kind, name in (
        ("Whole entries (JSON Lines)", "jsonl", "log.jsonl"),
        ("Table (CSV)", "csv", "log.csv"),
        ("Overrides, to train on (CSV)", "overrides", "overrides.csv"),
    ):
        st.download_button(label, partial(exported, log, kind), name, on_click="ignore")

st.subheader("Is the log intact?")
st.markdown(
    "Keep this head hash somewhere else. Given later, it shows "
    "whether the newest entries were cut off."
)
st.code(log.head(), language=None, wrap_lines=True)
noted = st.text_input("A head hash that you noted earlier (optional)")
if st.button("Verify the chain"):
    check = log.verify(noted.strip().lower() or None)
    for problem in check.problems[:20]:
        st.error(literal(problem))
    if not check.problems:
        st.success(f"All {check.entries:,} entries are intact.")
