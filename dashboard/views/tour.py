import streamlit as st

from qnlp_core.audit.replay import verify_record
from qnlp_core.explain.explainer import build_explanation
from qnlp_core.explain.flip import smallest_flip
from qnlp_core.figures.explanation import waterfall
from qnlp_core.figures.sentence import edits_html, sentence_html
from qnlp_core.figures.sphere import bloch_sphere
from qnlp_dashboard import inputs, picker, state, widgets
from qnlp_dashboard.text import literal

STEPS = [
    "A sentence is cut into parts",
    "Each part becomes an arrow",
    "The arrows add up",
    "Test the explanation",
    "Prove it later",
]
lens = picker.lens()
step = state.get("step", 0)
with st.container(horizontal=True, vertical_alignment="center"):
    st.subheader(f"Step {step + 1} of {len(STEPS)}: {STEPS[step]}")
    st.button("Back", disabled=step == 0, on_click=state.put, args=("step", step - 1))
    st.button(
        "Next",
        disabled=step == len(STEPS) - 1,
        on_click=state.put,
        args=("step", step + 1),
        type="primary",
    )
reading = lens.read(inputs.sentence_box(lens))
record = build_explanation(reading)

if step == 0:
    st.markdown(
        "This model judges whether a sentence is good news, bad news "
        "or neither. First it cuts the sentence "
        "where its grammar is loosest. Everything here is computed "
        "now, so try a sentence of your own."
    )
    widgets.headline(record.label, record.probabilities)
    st.html(sentence_html(record))
elif step == 1:
    left, right = st.columns([2, 3])
    left.markdown(
        "A **qubit** is the smallest piece of a quantum computer. Its "
        "state can be drawn as an arrow in a ball.\n\n"
        "Each word gets a qubit, and the words of a part act on one "
        "another until one arrow is left. That arrow "
        "is all that the model keeps of their meaning.\n\nThese "
        "circuits are small, so an ordinary computer "
        "works them out exactly. Nothing here needs a quantum computer, or beats an ordinary one."
    )
    with right:
        widgets.chart(bloch_sphere(record, lens.card.axes), "sphere")
elif step == 2:
    st.markdown(
        "Each arrow adds to the score or takes from it, and the highest score is the "
        "verdict. The bars are not "
        "an estimate made afterwards: they sum to the model's own score."
    )
    st.text(record.reason)
    widgets.chart(waterfall(record), "waterfall")
elif step == 3:
    st.markdown(
        "An explanation should survive a test. Here is the smallest "
        "edit we can find that changes the verdict."
    )
    if (flip := smallest_flip(reading)) is None:
        st.info("No small edit changes this verdict. Try another sentence.")
    else:
        st.markdown(f"**{literal(flip.in_words())}**")
        st.html(edits_html(flip.text, flip.changes))
        for column, shown in zip(
            st.columns(2, border=True), (record, build_explanation(flip.after)), strict=True
        ):
            with column:
                widgets.headline(shown.label, shown.probabilities)
                st.html(sentence_html(shown))
else:
    st.markdown(
        "Every verdict comes with a record. Anyone with the model can compute it again, "
        "years later. That supports "
        "a person's review; it does not make the verdict right, or any system lawful."
    )
    forged = st.toggle("Tamper with the record: change its verdict")
    other = lens.classes[reading.label - 1]
    stored = record.model_copy(update={"label": other}) if forged else record
    if differences := verify_record(stored, lens.model).differences:
        st.error(f"**It does not verify.** {literal(' '.join(differences))}")
    else:
        st.success("**Verified.** Every number in the record was computed again, and matches.")
    widgets.download_evidence(
        "Take the record with you", stored.to_json, "record.json", lens.model.bundle
    )
