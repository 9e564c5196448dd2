import streamlit as st

from qnlp_core.audit.report import report_html
from qnlp_core.explain.explainer import build_explanation
from qnlp_core.figures import explanation as figures
from qnlp_core.figures.derivation import HOW_TO_READ as HOW_TO_READ_THE_TREE
from qnlp_core.figures.explanation import HOW_TO_READ
from qnlp_core.figures.sentence import sentence_html
from qnlp_core.figures.sphere import bloch_sphere
from qnlp_dashboard import derivation, for_whom, inputs, inspector, picker, review, state, widgets
from qnlp_dashboard.text import literal

st.markdown("**Is it good news or bad? Small quantum circuits decide, and show every step.**")
lens = picker.lens()
# Whatever comes and goes has a container, so that the figures below it keep their places.
with st.container():
    text = inputs.sentence_box(lens, with_examples=True)
    reading = for_whom.read(lens, text, compare=True)
    opened, row = state.get("whole", (None, None))
    place = state.get("place") if opened == text else None
    if opened == text and row is not None:
        st.page_link("views/batch.py", label=f"← Row {row + 1}: back to the file")
verdict = lens.classes[reading.verdict_index]
record = build_explanation(reading, state.linked_value("target", verdict, lens.classes))
widgets.verdict(record, lens.model)

with st.container(horizontal=True, vertical_alignment="center"):
    st.subheader("What each word did")
    widgets.switch("Class to explain", "target", lens.classes, verdict)
with st.container(gap="xsmall"):
    st.html(sentence_html(record))
    for typed, read in record.corrections[:20]:
        st.caption(f"Read “{literal(typed)}” as “{literal(read)}”.")
    if record.unknown_words:
        unknown = literal(", ".join(record.unknown_words[:40]))
        st.caption(f"Names and words that the model does not know: {unknown}")

if record.chunks:
    st.subheader("Follow the arrow")
    st.caption(f"{HOW_TO_READ_THE_TREE} Choose a node, or press Play.")
    derivation.follow_the_arrow(reading.chunked)

left, right = st.columns(2, gap="medium")
with left:
    st.subheader("How it adds up")
    widgets.chart(
        figures.waterfall(record), "waterfall", HOW_TO_READ["waterfall"], record.word_frame()
    )
with right:
    if record.chunks:
        st.subheader("Which axis matters")
        widgets.chart(figures.ablation_bars(record), "ablation", HOW_TO_READ["ablation"])
    else:
        st.subheader("The arrows")
        widgets.chart(bloch_sphere(record, lens.card.axes), "sphere", HOW_TO_READ["qubits"])
if (formulas := st.expander("Confidence and formulas", key="formulas", on_change="rerun")).open:
    formulas.markdown(
        "p_max **{p_max:.3f}**, prob_margin **{prob_margin:.3f}**, "
        "entropy_norm **{entropy_norm:.3f}**\n\n".format(**vars(record.confidence))
        + "A chunk's attribution is its Shapley value: its gain to the score, averaged over every "
        "order of the chunks. A word's is its part of that, as the chunk is built up word by word."
    )
    formulas.latex(r"\mathrm{comp} = (p_{\max} - p_{\max}^{\text{axis removed}})_+")
    formulas.latex(r"\mathrm{suff\_gap} = (p_{\max} - p_{\max}^{\text{axis alone}})_+")

if record.chunks:
    st.subheader("If an arrow shrank")
    widgets.chart(figures.scaling_curves(record), "curves", HOW_TO_READ["curves"])
    widgets.metric_row(record.interventions["bloch_scale"])
    st.subheader("Look inside")
    with st.container():
        inspector.look_inside(reading.chunked)

st.subheader("Decide, and keep the evidence")
with st.container(horizontal=True):
    widgets.download_evidence(
        "Report (HTML)",
        lambda: report_html([record], lens.card, [review.standing(record, place)]),
        "report.html",
        lens.model.bundle,
    )
    widgets.download_evidence("Record (JSON)", record.to_json, "record.json", lens.model.bundle)
review.decision_form(record, lens.model.bundle, place)
