"""The entry point: who may enter, the pages, and the one place where errors become messages."""

import streamlit as st

from qnlp_core.errors import LensError
from qnlp_dashboard import access, picker, restart
from qnlp_dashboard.settings import Settings
from qnlp_dashboard.text import literal

PAGES = {
    "explain": "Explain",
    "intervene": "Intervene",
    "batch": "Batch",
    "evaluate": "Evaluate",
    "hardware": "Hardware",
    "kernel_lab": "Kernel lab",
    "audit_log": "Audit log",
    "model_card": "Model card",
    "tour": "Tour",
}

st.set_page_config(page_title="QNLP Lens", page_icon="🔎", layout="wide")
# A table's own download button writes CSV that is not safe in a spreadsheet, so it is hidden.
# So are the headings' links, at each of which Tab would stop.
st.html(
    "<style>.stMainBlockContainer{padding:4rem 2.5rem 4rem;max-width:1250px}"
    "[data-testid=stHeaderActionElements]{display:none}"
    '.stDataFrame button[aria-label="Download as CSV"]{display:none}</style>'
)
demo = Settings.current().demo
page = st.navigation(
    [
        st.Page(f"views/{name}.py", title=title, default=name == "explain")
        for name, title in PAGES.items()
        if not (demo and name == "audit_log")
    ]
)
access.admit()
restart.warn_if_lost(page.title)
try:
    picker.sidebar()
    if demo:
        st.sidebar.caption("**Demo.** Nothing is stored, and no job can be submitted.")
    page.run()
except LensError as error:
    st.error(literal(error))
