import streamlit as st

from qnlp_core.audit.replay import verify_record
from qnlp_core.explain.explainer import build_explanation
from qnlp_core.figures.derivation import HOW_TO_READ
from qnlp_core.figures.explanation import waterfall
from qnlp_core.figures.sentence import sentence_html
from qnlp_core.figures.sphere import bloch_sphere
from qnlp_dashboard import derivation, inputs, picker, state, widgets, workbench
from qnlp_dashboard.text import literal

STEPS = {
    1: "A verdict, word by word",
    2: "Meaning is an arrow",
    3: "Follow the arrow",
    4: "The arrows add up",
    5: "Test the explanation",
    6: "Prove it later",
}
lens = picker.lens()
step = state.linked_value("step", 1, list(STEPS))
with st.container(horizontal=True, vertical_alignment="center"):
    st.subheader(f"Step {step} of {len(STEPS)}: {STEPS[step]}")
    st.button("Back", disabled=step == 1, on_click=state.put, args=("step", step - 1))
    last = step == len(STEPS)
    st.button("Next", disabled=last, on_click=state.put, args=("step", step + 1), type="primary")
reading = lens.read(inputs.sentence_box(lens))
record = build_explanation(reading)

if step == 1:
    st.markdown(
        "This model predicts whether a sentence is good news, bad news or neither, and shades each "
        "word by what it did to the verdict. Everything here is computed now, so try a sentence "
        "of your own."
    )
    widgets.verdict(record, lens.model)
    st.html(sentence_html(record))
elif step == 2:
    left, right = st.columns([2, 3])
    left.markdown(
        "A **qubit** is the smallest piece of a quantum computer. Its state can be drawn as an "
        "arrow in a ball.\n\n"
        "The sentence is cut into **chunks**, where its grammar is loosest. Each word gets a "
        "qubit, and the words of a chunk act on one another until one arrow is left. That arrow "
        "is all that the model keeps of their meaning.\n\n"
        "These circuits are small, so an ordinary computer works them out exactly. Nothing here "
        "needs a quantum computer, or beats an ordinary one."
    )
    with right:
        widgets.chart(bloch_sphere(record, lens.card.axes), "arrows")
elif step == 3:
    if record.chunks:
        st.markdown(f"{HOW_TO_READ} Press **Play** to watch each word turn the arrow.")
        derivation.follow_the_arrow(reading.chunked)
    else:
        st.info("This model puts the whole text in one circuit, so there is no tree to follow.")
elif step == 4:
    rule = (
        "The verdict is the likeliest class among those that reach their own threshold."
        if lens.model.calibration.thresholds
        else "The class with the highest score is the verdict."
    )
    st.markdown(
        f"Each arrow adds to a class's score or takes from it. {rule} The bars are not an "
        "estimate made afterwards: they sum to the model's own score."
    )
    widgets.verdict(record, lens.model)
    widgets.chart(waterfall(record), "waterfall")
elif step == 5:
    st.markdown(
        "An explanation should survive a test. Here is the smallest edit we can find that "
        "changes the verdict."
    )
    workbench.show_flip(reading, spheres=False)
else:
    st.markdown(
        "Every verdict comes with a record. Anyone with the model can compute it again, years "
        "later. That supports a person's review; it does not make the verdict right, or any "
        "system lawful."
    )
    forged = st.toggle(
        "Tamper with the record: change its verdict", **state.linked("tamper", False, [False, True])
    )
    other = lens.classes[reading.verdict_index - 1]
    stored = record.model_copy(update={"label": other}) if forged else record
    if differences := verify_record(stored, lens.model).differences:
        st.error(f"**It does not verify.** {literal(' '.join(differences))}")
    else:
        st.success("**Verified.** Every number in the record was computed again, and matches.")
    label, name = ("the tampered record", "tampered") if forged else ("the record", "record")
    widgets.download_evidence(
        f"Download {label}", stored.to_json, f"{name}.json", lens.model.bundle
    )
