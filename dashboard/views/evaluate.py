import streamlit as st

from qnlp_core.figures import evaluation as figures
from qnlp_core.files.labelled import read_labelled
from qnlp_core.models.evaluation import evaluate
from qnlp_core.studies import paper
from qnlp_core.studies.readings import chunk_map
from qnlp_core.studies.tables import Tables, as_csv, as_markdown
from qnlp_dashboard import inputs, picker, state, widgets
from qnlp_dashboard.text import literal

MAX_STUDIED = 1000
model = picker.classifier()
st.subheader("How good is the model on your labelled file?")
upload = inputs.uploaded_table("evaluate", "A file with a text column and a label column")
if upload is None:
    st.stop()
source, file_key = upload
labelled = state.remembered(
    "labelled", (file_key, model.classes), lambda: read_labelled(source, classes=model.classes)
)
state.put("examples", (source.path.name, file_key, labelled))
splits = ["all rows", *sorted(set(labelled["split"]) - {""})]
split = st.selectbox(
    "Rows", splits, **state.bound("split", "test" if "test" in splits else splits[0], splits)
)
rows = labelled if split == splits[0] else labelled[labelled["split"] == split]
key = (file_key, split, model.sha256)
with st.spinner("Scoring"):
    result = state.remembered("evaluation", key, lambda: evaluate(model, rows))
score = result.score(source.path.name, split)
low, high = score.macro_f1_interval
st.markdown(
    f"**{literal(model.name)} is right on {score.accuracy:.1%} "
    f"of {score.rows:,} rows.** Macro-F1 is "
    f"{score.macro_f1:.3f} (95%: {low:.3f} to {high:.3f}), and its confidence is off by "
    f"{score.ece:.3f} on average."
    + (f" {result.errors} rows got no verdict." if result.errors else "")
)
left, right = st.columns(2)
with left:
    widgets.chart(
        figures.confusion_matrix(result),
        "confusion",
        "The diagonal is right; any other cell is a kind of mistake.",
    )
with right:
    widgets.chart(
        figures.calibration_curve(result),
        "calibration",
        "On the line, a confidence of 80% is right 80% of the time.",
    )
widgets.table(result.class_table())
tables: Tables = {"Scores by class": result.class_table()}

mistakes, bloch, published = st.tabs(
    ["Mistakes", "Bloch map", "The paper's tables"], key="evaluate tab", on_change="rerun"
)
sample = rows.loc[result.results.index]
sample = sample.sample(min(len(sample), MAX_STUDIED), random_state=0)
with mistakes:
    if (clicked := widgets.clickable_table(result.mistakes(), "mistakes", wrap=True)) is not None:
        state.open_in_explain(rows["text"][clicked])
if bloch.open:
    with bloch:
        chunks = state.remembered(
            "map",
            key,
            lambda: chunk_map(picker.lens().chunk_model, rows.loc[result.results.index[:5000]]),
        )
        across = st.radio("Across", ["y", "x"], horizontal=True)
        how = (
            "Each point is a chunk, coloured by its sentence's label (up "
            "to 5,000 rows). Click one to open it."
        )
        drawn = figures.bloch_map(chunks, model.classes, model.card.axes, across)
        if (clicked := widgets.clickable_chart(drawn, "map", how, chunks)) is not None:
            state.open_in_explain(rows["text"][clicked])
if published.open:
    with published, widgets.progress_bar() as progress:
        st.caption(
            f"Ours are on {len(sample):,} of your rows. The published figures are on the "
            "paper's own split of PhraseBank."
        )
        models = [
            picker.lens(name).chunk_model
            for name in dict.fromkeys([*paper.PAPER_MODELS, picker.chosen()])
        ]
        models = [each for each in models if each.classes == model.classes]
        dev = labelled[labelled["split"] == "dev"]
        found = state.remembered(
            "paper", key, lambda: paper.paper_tables(models, sample, dev, progress)
        )
        tables |= found
        for title, frame in found.items():
            st.markdown(f"**{literal(title)}**")
            widgets.table(frame)
with st.container(horizontal=True):
    st.download_button("Tables (CSV)", lambda: as_csv(tables), "evaluation.csv", on_click="ignore")
    st.download_button(
        "Tables (Markdown)", lambda: as_markdown(tables), "evaluation.md", on_click="ignore"
    )
    widgets.download_csv(result.results, "predictions", "Predictions (CSV)", "secondary")
