import json
from functools import partial
from itertools import islice

import pandas as pd
import streamlit as st

from qnlp_core.audit.decisions import Item, describe
from qnlp_core.audit.entries import DECISION, Entry
from qnlp_core.audit.export import exported
from qnlp_core.audit.log import AuditLog
from qnlp_core.audit.queue import Sample
from qnlp_core.audit.records import parse_record
from qnlp_core.errors import RecordError
from qnlp_core.figures.sentence import sentence_html
from qnlp_core.files.export import for_excel
from qnlp_dashboard import access, review, state, widgets
from qnlp_dashboard.text import literal

MAX_SHOWN = 500
MAX_PROBLEMS = 20
# On a shared server each reviewer lists their own entries, since no visitor may see another's text.
log = AuditLog(owner=access.reviewer())


def show_entry(entry: Entry) -> None:
    """From the stored record alone: the model in the sidebar has no part in it."""
    if entry.digest() != entry.hash:
        raise RecordError(f"Entry {entry.id} was changed after it was saved. Verify the chain.")
    record, item = parse_record(json.loads(entry.record)), Item.of_entry(entry)
    widgets.verdict(record)
    st.html(sentence_html(record))
    facts = [f"Given by the model {record.model.name}, with hash {entry.model}."]
    facts += [f"Verdict for {item.about}."] if item.about else []
    facts += [f"In {item.place.describe()}."] if item.place else []
    facts += [f"Drawn in {Sample.from_json(entry.sample).describe()}."] if entry.sample else []
    st.text("\n".join(facts))
    found = log.standing(entry.model, item)
    if not found or entry not in (found.entry, *found.reviews):
        st.text(f"Since replaced: {describe(entry)}")
    if found:
        review.show_standing(found)
        review.second_review_form(found.entry)
        review.show_refusal()
    with st.container(horizontal=True):
        stored = access.while_signed_in(lambda: entry.record)
        st.download_button("Record (JSON)", stored, f"entry-{entry.id}.json", on_click="ignore")
        if st.button("Explain it again, with the model in the sidebar"):
            state.open_in_explain(entry.text)


def download(label: str, kind: str, name: str, search: str) -> None:
    content = partial(exported, log, kind, search)
    file = access.while_signed_in(content if kind == "jsonl" else lambda: for_excel(content()))
    st.download_button(label, file, name, on_click="ignore")


st.subheader("Decisions that were saved" if log.owner is None else "Your saved decisions")
st.caption(review.what_is_stored())
search = st.text_input(
    "Search the text, date, reviewer, decision or reason", **state.bound("log search", "")
)
entries = {entry.id: entry for entry in islice(log.entries(search, newest_first=True), MAX_SHOWN)}
if entries:
    frame = pd.DataFrame(entries.values(), [number - 1 for number in entries])
    frame["kind"] = frame["kind"].replace(DECISION, "")
    rare = [name for name in ("kind", "about", "document_name") if frame[name].any()]
    frame = frame[["text", "predicted", "decided", "reason", "reviewer", "time", *rare]]
    how = f"The latest {len(entries)}."
    if (
        clicked := widgets.clickable_table(frame, "log", how, opens="as it was logged")
    ) is not None:
        state.put("entry", clicked + 1)
        st.rerun()
    if opened := entries.get(state.get("entry")):
        with st.container(border=True):
            st.subheader(f"Entry {opened.id}, as it was logged")
            try:
                show_entry(opened)
            except RecordError as error:
                st.error(literal(error))
    if search:
        st.caption("The downloads hold only the entries that match.")
    with st.container(horizontal=True):
        download("Whole entries (JSON Lines)", "jsonl", "log.jsonl", search)
        download("Table (CSV)", "csv", "log.csv", search)
        download("Overrides, to train on (CSV)", "overrides", "overrides.csv", search)
elif search:
    st.info("No entry matches.")
elif log.was_emptied():
    st.error("This log once held entries, and all of them have been removed.")
else:
    st.info("Nothing yet. Save a decision on the Explain or Batch page.")

st.subheader("Is the log intact?")
st.markdown(
    "Keep this head hash somewhere else. Given later, it shows whether the newest entries were "
    "cut off."
)
st.code(log.head(), language=None, wrap_lines=True)
with st.form("verify", border=False):
    noted = st.text_input("A head hash that you noted earlier (optional)")
    pressed = st.form_submit_button("Verify the chain")
if pressed:
    check = log.verify(noted.strip() or None)
    for problem in check.problems[:MAX_PROBLEMS]:
        st.error(literal(problem))
    if len(check.problems) > MAX_PROBLEMS:
        st.caption(f"`qnlp log verify` lists all {len(check.problems):,} problems.")
    if not check.problems and check.entries:
        st.success(f"All {check.entries:,} entries are intact.")
    elif not check.problems:
        st.info("The log is empty. Only a head hash noted earlier can show whether it always was.")
