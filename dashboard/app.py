"""The entry point: who may enter, the pages, and the one place where errors become messages."""

import streamlit as st

from qnlp_core.errors import LensError
from qnlp_dashboard import access, picker, restart, state
from qnlp_dashboard.errors import show_error
from qnlp_dashboard.settings import ServerSettings
from qnlp_dashboard.stage import FRONTEND, set_up_page

GROUPS = {
    "Understand a verdict": {"explain": "Explain", "intervene": "Intervene", "tour": "Tour"},
    "Review at scale": {"batch": "Batch", "audit_log": "Audit log"},
    "Check the model": {"evaluate": "Evaluate", "model_card": "Model card"},
    "Run the circuits": {"hardware": "Hardware", "kernel_lab": "Kernel lab"},
}

st.set_page_config(page_icon=FRONTEND / "mark.svg", layout="wide", initial_sidebar_state=250)
st.logo(str(FRONTEND / "logo.svg"), size="large")
state.begin_run()
demo = ServerSettings.current().demo
page = st.navigation(
    {
        group: [
            st.Page(f"views/{name}.py", title=title, default=name == "explain")
            for name, title in pages.items()
            if not (demo and name == "audit_log")
        ]
        for group, pages in GROUPS.items()
    }
)
st.set_page_config(page_title=f"{page.title} · QNLP Lens")
set_up_page(with_figures=page.title == "Explain")
access.admit()
restart.warn_if_lost(page.title)
try:
    picker.sidebar()
    if demo:
        st.sidebar.caption("**Demo.** Nothing is stored, and no job can be submitted.")
    page.run()
except LensError as error:
    show_error(error)
