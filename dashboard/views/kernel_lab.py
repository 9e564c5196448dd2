import streamlit as st

from qnlp_core.circuits.tket import to_tket
from qnlp_core.explain.explainer import build_explanation
from qnlp_core.explain.reading import read_texts
from qnlp_core.figures import explanation
from qnlp_core.figures.circuit import HOW_TO_READ, circuit_figure
from qnlp_core.figures.kernel import decision_boundary, kernel_heat_map
from qnlp_core.figures.probabilities import probability_html
from qnlp_core.figures.responses import word_bars
from qnlp_core.figures.sphere import bloch_sphere
from qnlp_core.figures.style import class_colours
from qnlp_core.kernels.model import KernelModel
from qnlp_core.models.bundle import open_bundle
from qnlp_core.studies.tables import score_table
from qnlp_dashboard import lab_form, picker, state, widgets
from qnlp_dashboard.resources import lens_for
from qnlp_dashboard.text import literal

OWN = "the one trained here"
EXAMPLES = {"kernel-bn": "গানটি অসাধারণ, খুব ভালো লাগলো"}
EXAMPLE = "Thanks for the quick rebooking, the crew was great!"
st.subheader("A whole text in one circuit")
st.caption(
    "A text becomes a few numbers, and each number turns one qubit. Texts whose states "
    "overlap are judged alike."
)
trying, training = st.tabs(["Try a sentence", "Train your own"])

with training:
    lab_form.form()
    if experiment := state.get("experiment"):
        card, found = experiment.model.card, experiment.landscape
        st.markdown("**Macro-F1 on held-out rows, with its 95% interval**")
        widgets.table(score_table({card.name: card.scores, **card.baselines}))
        left, right = st.columns(2)
        with left:
            how = (
                "How alike the model finds each two texts. Bright blocks on "
                "the diagonal mean the classes separate."
            )
            widgets.chart(kernel_heat_map(found.kernel, found.kernel_labels), "heat", how)
        with right:
            how = (
                "The ground is the verdict on a flat slice through the "
                "angles; the points are held-out texts."
            )
            drawn = decision_boundary(
                found.xs, found.ys, found.verdicts, found.points, experiment.model.classes
            )
            widgets.chart(drawn, "boundary", how)
        st.download_button(
            "The model (unzip it, and give its folder to --model)",
            experiment.archive,
            "kernel-model.zip",
            on_click="ignore",
        )

with trying:
    names = [name for name in picker.choices() if open_bundle(name).manifest.family == "kernel"]
    names += [OWN] if experiment else []
    left, right = st.columns([1, 3])
    first = picker.chosen() if picker.chosen() in names else "kernel-en"
    name = left.selectbox("Kernel model", names, **state.bound("kernel", first, names))
    model = experiment.model if name == OWN else lens_for(name).model
    assert isinstance(model, KernelModel)
    text = right.text_input(
        "An English or Bengali sentence",
        **state.bound(f"sentence for {name}", EXAMPLES.get(name, EXAMPLE)),
    )
    st.caption(f"{literal(model.card.summary)} **Terms.** {literal(model.card.terms)}")
    record = build_explanation(read_texts(model, [text])[0])
    assert record.encoding is not None
    left, right = st.columns(2)
    with left:
        widgets.headline(record.label, record.probabilities)
        st.html(probability_html(record.probabilities))
        widgets.doubts(record.review_reasons)
        how = "What each word adds to the verdict's score."
        widgets.chart(
            word_bars(record.word_frame(), class_colours(model.classes)[record.label]),
            "movers",
            how,
        )
    with right:
        widgets.chart(bloch_sphere(record, {}), "qubits", explanation.HOW_TO_READ["qubits"])
    widgets.chart(
        circuit_figure(to_tket(model.decide.circuit(record.encoding.angles))),
        "circuit",
        HOW_TO_READ,
    )
    widgets.table(score_table({model.name: model.card.scores, **model.card.baselines}))
