import pandas as pd
import streamlit as st

from qnlp_core.models.bundle import open_bundle
from qnlp_core.studies.tables import score_table
from qnlp_core.validation.report import card_html
from qnlp_dashboard import picker, widgets
from qnlp_dashboard.text import literal

bundle = open_bundle(picker.chosen())
card = bundle.card
st.subheader(f"Model card: {literal(card.name)}")
st.markdown(literal(card.summary))
st.markdown(
    "**Intended use.** Sorting short texts like its training data into "
    f"{literal(', '.join(bundle.manifest.classes))}, "
    "for a person to review. It is not for trading, lending or any "
    "other decision without a person. It checks "
    "no fact, can be wrong while confident, and claims no quantum advantage."
)
with st.container(horizontal=True):
    widgets.download_evidence("Model card (HTML)", lambda: card_html(bundle), "card.html", bundle)
    st.download_button(
        "Model card (JSON)", card.model_dump_json(indent=1), "card.json", on_click="ignore"
    )
st.markdown(f"**Terms.** {literal(card.terms)}")
widgets.table(pd.DataFrame([credit.model_dump() for credit in card.credits]))

st.subheader("Scores")
st.caption(
    "Macro-F1 with its 95% interval. Test rows were never trained on; dev rows guided choices."
)
tested = [score for score in card.scores if score.split == "test"]
widgets.table(score_table({card.name: tested or card.scores, **card.baselines}))
with st.expander("Accuracy, calibration error, and accuracy on the unflagged rows"):
    widgets.table(
        pd.DataFrame([score.model_dump(exclude={"macro_f1_interval"}) for score in card.scores])
    )

if card.behaviour:
    st.subheader("Behaviour tests")
    st.caption(
        "Made-up, model-labelled sentences of known difficult kinds. They guided "
        "development, so this is not a held-out score."
    )
    widgets.table(pd.DataFrame(card.behaviour.items(), columns=["kind", "accuracy"]))
if card.failures:
    st.subheader("Known failures")
    st.caption("Sentences of our own that this model gets wrong.")
    widgets.table(pd.DataFrame([failure.model_dump() for failure in card.failures]))
if card.phrase_correlation:
    st.subheader("Do the phrases point the right way?")
    st.caption(
        "The correlation of each phrase's z with the teacher model's reading of that phrase, on "
        "dev rows."
    )
    widgets.table(pd.DataFrame(card.phrase_correlation.items(), columns=["data", "correlation"]))
if card.axes:
    st.subheader("What the axes track")
    st.caption("For each axis, the property of a chunk that it correlates with most, on dev rows.")
    widgets.table(
        pd.DataFrame([{"axis": name, **axis.model_dump()} for name, axis in card.axes.items()])
    )
with st.expander("Recipe and hash"):
    st.code(bundle.manifest.sha256, language=None, wrap_lines=True)
    st.json(card.recipe)
