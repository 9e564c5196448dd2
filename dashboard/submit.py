"""Sending a sentence to a real device. Only a press of the form's button can do it."""

from dataclasses import replace

import streamlit as st

from qnlp_core.backends.options import NEXUS, Sampling, Spending
from qnlp_core.explain.explainer import explain_on
from qnlp_core.explain.reading import Reading
from qnlp_core.studies.shots import fixed_cost
from qnlp_dashboard import picker, state, widgets
from qnlp_dashboard.settings import Settings

_WAIT_SECONDS = 20


def form(reading: Reading, shown: Sampling) -> None:
    if Settings.current().demo:
        return
    box = st.expander("Submit to Quantinuum Nexus (spends money)", key="nexus", on_change="rerun")
    if not box.open:
        return
    with box:
        # One seed, so that a second press collects the first job and does not buy another.
        sampling = replace(shown, backend=st.selectbox("Machine", NEXUS), seed=0, adaptive=None)
        cost, text = fixed_cost(reading, sampling), reading.sentence.text
        with st.form(
            f"submit {hash(text)} {sampling} {reading.model.sha256}",
            clear_on_submit=True,
            enter_to_submit=False,
        ):
            st.markdown(
                f"This job costs **{cost:,.2f} HQC**, from the account of whoever runs this server."
            )
            cap = st.number_input("The most it may cost (HQC)", min_value=0.0, value=None)
            agreed = st.checkbox(f"I agree to spend {cost:,.2f} HQC")
            pressed = st.form_submit_button("Submit, or collect the result")
        if not pressed:
            return
        if cap is None or not agreed:
            st.error("Nothing was submitted. Give a cap, and tick the box.")
            return
        note = {"text": text, "model": picker.chosen(), "target": None, "sampling": vars(sampling)}
        backend = sampling.open(
            Spending(cap, lambda asked, _: asked <= cost + 0.01, _WAIT_SECONDS, note)
        )
        with widgets.progress_bar() as progress:
            record = explain_on(reading, sampling, backend=backend, progress=progress)
        state.put("run", ((text, reading.model.sha256), shown, record))
        st.rerun()
