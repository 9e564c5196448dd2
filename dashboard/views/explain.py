import pandas as pd
import streamlit as st

from qnlp_core.audit.report import report_html
from qnlp_core.explain.explainer import build_explanation
from qnlp_core.figures import explanation as figures
from qnlp_core.figures.explanation import HOW_TO_READ
from qnlp_core.figures.sentence import sentence_html
from qnlp_core.figures.sphere import bloch_sphere
from qnlp_core.language.ccg import word_table
from qnlp_dashboard import inputs, inspector, picker, review, state, widgets
from qnlp_dashboard.text import literal

lens = picker.lens()
text = inputs.sentence_box(lens, with_examples=True)
reading = lens.read(text)
answer = st.container()

with st.container(horizontal=True, vertical_alignment="center"):
    st.subheader("What each part did")
    target = st.segmented_control(
        "Class to explain",
        lens.classes,
        format_func=literal,
        key=state.reset_with((text, lens.model.sha256), "target", lens.classes[reading.label]),
        label_visibility="collapsed",
    )
record = build_explanation(reading, target)
opened, row = state.get("whole", (None, None))
row = row if opened == text else None
with answer:
    if row is not None:
        st.page_link("views/batch.py", label=f"← Row {row + 1}: back to the file")
    widgets.verdict(record)
st.html(sentence_html(record))
for typed, read in record.corrections[:20]:
    st.caption(f"Read “{literal(typed)}” as “{literal(read)}”.")
if record.unknown_words:
    st.caption(
        "Names and words that the model does not know: "
        f"{literal(', '.join(record.unknown_words[:40]))}"
    )

left, right = st.columns(2)
with left:
    st.subheader("The arrows")
    how = HOW_TO_READ["qubits" if record.encoding else "sphere"]
    widgets.chart(bloch_sphere(record, lens.card.axes), "sphere", f"{how} Drag to turn.")
with right:
    st.subheader("How they add up")
    widgets.chart(figures.waterfall(record), "waterfall", HOW_TO_READ["waterfall"])
    with st.expander("Confidence and formulas"):
        st.markdown(
            (
                "p_max **{p_max:.3f}**, prob_margin **{prob_margin:.3f}**, "
                "entropy_norm **{entropy_norm:.3f}**"
            ).format(**vars(record.confidence))
        )
        st.markdown(
            "Each bar is a Shapley value: the part's gain to the score, averaged over every order."
        )
        st.latex(r"\mathrm{comp} = (p_{\max} - p_{\max}^{\text{axis removed}})_+")
        st.latex(r"\mathrm{suff\_gap} = (p_{\max} - p_{\max}^{\text{axis alone}})_+")

if record.chunks:
    st.subheader("Which axis matters")
    widgets.chart(figures.ablation_bars(record), "ablation", HOW_TO_READ["ablation"])
    st.subheader("If an arrow shrank")
    widgets.chart(figures.scaling_curves(record), "curves", HOW_TO_READ["curves"])
    widgets.metric_row(record.interventions["bloch_scale"])

    st.subheader("Inside a chunk")
    inspector.chunk_details(reading.chunked)
    rewrites = st.expander("Every rewrite in the sentence", key="rewrites", on_change="rerun")
    if rewrites.open:
        with rewrites:
            widgets.table(
                pd.DataFrame(
                    [w for chunk in reading.sentence.chunks for w in word_table(chunk) if w["rule"]]
                )
            )
    similar = st.expander("Similar examples", key="similar", on_change="rerun")
    if similar.open:
        with similar:
            inspector.similar_examples(reading.chunked)

st.subheader("Decide, and keep the evidence")
with st.container(horizontal=True):
    widgets.download_evidence(
        "Report (HTML)",
        lambda: report_html([record], lens.card, [review.standing(record)]),
        "report.html",
        lens.model.bundle,
    )
    widgets.download_evidence("Record (JSON)", record.to_json, "record.json", lens.model.bundle)
review.decision_form(record, lens.model.bundle)
