from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import streamlit as st

from qnlp_core.circuits.tket import to_tket
from qnlp_core.errors import LensError
from qnlp_core.explain.explainer import build_explanation
from qnlp_core.explain.reading import read_texts
from qnlp_core.figures import explanation
from qnlp_core.figures.circuit import HOW_TO_READ, circuit_figure
from qnlp_core.figures.kernel import decision_boundary, kernel_heat_map
from qnlp_core.figures.responses import word_bars
from qnlp_core.figures.sphere import bloch_sphere
from qnlp_core.figures.style import class_colours
from qnlp_core.kernels.lab import LabRun, run_table
from qnlp_core.kernels.model import FAMILY, KernelModel
from qnlp_core.models.bundle import open_bundle
from qnlp_core.studies.tables import score_table
from qnlp_dashboard import lab_form, picker, state, widgets
from qnlp_dashboard.resources import lens_for
from qnlp_dashboard.text import literal

EXAMPLES = {"kernel-bn": "গানটি অসাধারণ, খুব ভালো লাগলো"}
EXAMPLE = "Thanks for the quick rebooking, the crew was great!"


@contextmanager
def inside(place: Any) -> Iterator[None]:
    """Draw in `place`. An error is shown there too, and leaves the rest of the page standing."""
    with place:
        try:
            yield
        except LensError as error:
            st.error(literal(error))


def try_a_sentence() -> None:
    own = {run.model.name: run for run in lab_form.runs()}
    names = [name for name in picker.choices() if open_bundle(name).manifest.family == FAMILY]
    names += own
    first = picker.chosen() if picker.chosen() in names else "kernel-en"
    name = st.selectbox("Kernel model", names, **state.bound("kernel", first, names))
    model = own[name].model if name in own else lens_for(name).model
    assert isinstance(model, KernelModel)
    example = own[name].example if name in own else EXAMPLES.get(name, EXAMPLE)
    text = st.text_input(
        "An English or Bengali sentence", **state.bound(f"sentence for {name}", example)
    )
    st.caption(f"{literal(model.card.summary)} **Terms.** {literal(model.card.terms)}")
    record = build_explanation(read_texts(model, [text])[0])
    left, right = st.columns(2)
    with left:
        widgets.verdict(record, model)
        words = record.word_frame()
        bars = word_bars(words, class_colours(model.classes)[record.label])
        widgets.chart(bars, "words", "What each word adds to the verdict's score.", words)
    if record.encoding:
        with right:
            widgets.chart(bloch_sphere(record, {}), "qubits", explanation.HOW_TO_READ["qubits"])
        circuit = to_tket(model.decide.circuit(record.encoding.angles))
        widgets.chart(circuit_figure(circuit), "circuit", HOW_TO_READ)
    else:
        right.info("This model is classical: it has no qubits and no circuit.")
    widgets.table(score_table({"the model": model.card.scores, **model.card.baselines}), "scores")


def show_run(run: LabRun) -> None:
    card, found = run.model.card, run.landscape
    st.markdown(f"**{literal(card.name)}**")
    st.caption(literal(f"{card.summary} {run.split}"))
    widgets.table(score_table({"the model": card.scores, **card.baselines}), f"run-{run.number}")
    widgets.chart(
        kernel_heat_map(found.kernel, found.kernel_labels),
        f"kernel-{run.number}",
        "How alike the model finds each two texts. Bright blocks on the diagonal mean that the "
        "classes separate.",
    )
    widgets.chart(
        decision_boundary(found.xs, found.ys, found.verdicts, found.points, run.model.classes),
        f"boundary-{run.number}",
        "The background is the verdict on a flat slice through the features. The points are "
        "held-out texts.",
    )
    st.download_button(
        "The model (unzip it, and give its folder to --model)",
        run.archive,
        f"kernel-run-{run.number}.zip",
        key=f"archive {run.number}",
        on_click="ignore",
    )


def show_runs() -> None:
    runs = {run.number: run for run in lab_form.runs()}
    if not runs:
        return
    st.markdown("**Your runs: exact macro-F1 on held-out rows, beside a classical SVM's**")
    st.caption(f"The last {lab_form.MAX_RUNS} are kept, until you reload the page.")
    widgets.table(run_table(runs.values()), "runs")
    shown = st.multiselect(
        "Show side by side",
        runs,
        format_func="Run {}".format,
        max_selections=3,
        **state.bound("lab shown", [], list(runs)),
    )
    for place, number in zip(st.columns(max(len(shown), 2)), shown, strict=False):
        with place.container(border=True):
            show_run(runs[number])


st.subheader("A whole text in one circuit")
st.caption(
    "A text becomes a few numbers, and each number turns one qubit. Texts whose states "
    "overlap get like verdicts."
)
trying, training = st.tabs(["Try a sentence", "Train your own"])
form, results = training.container(), training.container()
with inside(trying):
    try_a_sentence()
with inside(results):
    show_runs()
with inside(form):  # last, since it stops the page while it waits for a choice about a file
    lab_form.form()
