import pandas as pd
import streamlit as st

from qnlp_core.explain.interventions import FAMILIES
from qnlp_core.explain.reading import Reading
from qnlp_core.explain.responses import intervened, metrics_table, respond_around
from qnlp_core.figures import responses as figures
from qnlp_core.figures.probabilities import probability_html
from qnlp_core.figures.sphere import sphere
from qnlp_dashboard import inputs, picker, state, widgets, workbench

lens = picker.lens()
st.caption("Change one thing, and see whether the verdict moves as the explanation said it would.")
text = inputs.sentence_box(lens)
reading = state.remembered("reading", (text, lens.model.sha256), lambda: lens.read(text))
TOOLS = {
    "Edit the sentence": workbench.edit,
    "Compare models": workbench.compare,
    "What would flip this?": workbench.flip,
    "Down to the words": workbench.words,
    "The paper's attributions": workbench.paper,
}
state.from_url("tool")
names = ["Poke a chunk", *TOOLS]
tool = st.segmented_control(
    "Tool", names, label_visibility="collapsed", **state.bound("tool", names[0], names)
)
state.to_url(tool=tool or names[0])
if tool in TOOLS:
    TOOLS[tool](lens, reading)
    st.stop()

state.from_url("family")
state.from_url("strength", float)
state.from_url("chunks", lambda listed: [int(at) for at in listed.split(",") if at])
first, second, third = st.columns([2, 3, 2])
usable = [name for name, family in FAMILIES.items() if family.chunks(reading)]
name = first.selectbox(
    "Intervention",
    FAMILIES,
    format_func=lambda n: FAMILIES[n].title,
    **state.bound("family", next(iter(usable), "deletion"), list(FAMILIES)),
)
family = FAMILIES[name]
texts, open_to = reading.texts, list(family.chunks(reading))
if not open_to:
    st.info(f"Nothing here can be changed this way. {family.description}")
    st.stop()
chunks = second.multiselect(
    "Chunks",
    open_to,
    format_func=lambda at: f"{at + 1}. {texts[at]}",
    **state.bound("chunks", open_to[:1], open_to),
)
strengths = [float(value) for value in family.strengths]
default = strengths[(len(strengths) - 1) // 3] or strengths[-1]
strength = third.select_slider("Strength", strengths, **state.bound("strength", default, strengths))
state.to_url(family=name, chunks=",".join(map(str, chunks)), strength=strength)
st.caption(family.description)

after, probabilities = intervened(family, reading, tuple(chunks), strength)
before, now = (
    dict(zip(lens.classes, p.tolist(), strict=True)) for p in (reading.probabilities, probabilities)
)
left, right = st.columns(2)
with left:
    st.caption("Before")
    widgets.headline(lens.classes[reading.label], before)
    st.html(probability_html(before))
    st.caption("After")
    widgets.headline(lens.classes[lens.model.calibration.decide(probabilities)], now)
    st.html(probability_html(now))
    widgets.download_csv(
        pd.DataFrame([before, now]).assign(when=["before", "after"]), "probabilities"
    )
    if after.sentence != reading.sentence:
        st.text(after.sentence.text)
with right:
    if isinstance(after, Reading):
        faint = reading.chunked.bloch.tolist()
        arrows = sphere(after.bloch.tolist(), after.texts, lens.card.axes, faint=faint)
        how = "Dotted arrows are before, solid ones after."
        widgets.chart(arrows, "arrows", how, after.frame())


def respond_and_score() -> tuple[figures.Responses, pd.DataFrame]:
    found = respond_around(family, reading, tuple(chunks))
    return found, metrics_table([found], 1)


responses, scores = state.remembered(
    "responses", (text, lens.model.sha256, name, chunks), respond_and_score
)
left, right = st.columns(2)
with left:
    how = (
        "Solid is what the score did, dashed what its attribution "
        "predicted. A cross is a step the wrong way."
    )
    widgets.chart(figures.response_curves(responses, strength), "responses", how, responses.frame())
with right:
    if family.directed:
        how = "Each point is one intervention. A faithful attribution puts it on the diagonal."
        widgets.chart(
            figures.predicted_against_actual(responses), "agreement", how, responses.frame()
        )
    else:
        st.info(
            "This change has no natural direction, so only the size of the response is reported."
        )
widgets.metric_row(responses.metrics())
with st.expander("Intervals, and the same for shuffled attributions"):
    widgets.table(scores)
    widgets.download_csv(scores, "metrics")
