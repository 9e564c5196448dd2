"""The findings on the Evaluate page. From each number, a click leads to its sentences."""

import shlex

import pandas as pd
import streamlit as st

from qnlp_core.figures import evaluation as figures
from qnlp_core.files.home import own_folder
from qnlp_core.models.drift import describe_drift
from qnlp_core.models.evaluation import MISTAKES
from qnlp_core.validation.robustness import Wording
from qnlp_core.validation.slices import ENOUGH_ROWS
from qnlp_core.validation.validation import Validation
from qnlp_dashboard import state, widgets
from qnlp_dashboard.settings import ServerSettings
from qnlp_dashboard.text import literal

_MOST_SHOWN = 5000
NEEDS_LABELS = "This needs labels: choose their column above."


def open_row(validation: Validation, at: int) -> None:
    row = validation.results.loc[at]
    state.open_in_explain(row["text"], about=row["about"] or None)


def _sentences(validation: Validation, shown: pd.DataFrame, key: str) -> None:
    """Some rows, each of which opens in Explain. Their download keeps the file's own columns."""
    more = f" The first {_MOST_SHOWN:,} are shown." if len(shown) > _MOST_SHOWN else ""
    caption = f"{len(shown):,} sentence(s).{more}"
    if (
        clicked := widgets.clickable_table(shown[:_MOST_SHOWN], key, caption, wrap=True)
    ) is not None:
        open_row(validation, clicked)
    widgets.download_csv(validation.rows(shown.index), key, "These rows (CSV)")


def _choose(name: str, clicked: object) -> None:
    if clicked is not None:
        state.put(name, clicked)
        st.rerun()


def scores(validation: Validation) -> None:
    if not (evaluation := validation.evaluation):
        st.info(NEEDS_LABELS)
        return
    found, groups = validation.scores(), evaluation.groups()
    low, high = found["macro_f1_interval"]
    st.markdown(
        f"Macro-F1 is {found['macro_f1']:.3f} (95%: {low:.3f} to {high:.3f}), and the model's "
        f"confidence is off by {found['ece']:.3f} on average."
    )
    left, right = st.columns(2)
    with left:
        how = "The diagonal is right. Click a cell to list its sentences."
        drawn, data = figures.confusion_matrix(evaluation), evaluation.confusion_table()
        _choose("sentences", widgets.chart(drawn, "confusion", how, data, clickable=True))
    with right:
        how = "On the line, 80% sure is right 80% of the time. Click a point for its sentences."
        drawn, data = figures.calibration_curve(evaluation), evaluation.calibration_bins()
        _choose("sentences", widgets.chart(drawn, "calibration", how, data, clickable=True))
    group = st.selectbox("Sentences", groups, **state.bound("sentences", MISTAKES, list(groups)))
    _sentences(validation, evaluation.listing(groups[group]), "sentences")
    widgets.table(evaluation.class_table())


def slices(validation: Validation) -> None:
    if not (evaluation := validation.evaluation):
        st.info(NEEDS_LABELS)
        return
    how = f"Worst first. A slice of under {ENOUGH_ROWS} rows is too small to judge."
    names = [f"{each.by}: {each.value}" for each in validation.slices]
    table = validation.slice_table().round(3)
    clicked = widgets.clickable_table(table, "slices", how, opens="as a list of sentences")
    _choose("slice", None if clicked is None else names[clicked])
    name = st.selectbox("Sentences of the slice", names, **state.bound("slice", names[0], names))
    index = validation.slices[names.index(name)].index
    _sentences(validation, evaluation.listing(index).sort_values("right", kind="stable"), "slice")


def comparison(validation: Validation) -> None:
    if not validation.comparisons:
        st.info("Choose a column of another model's answers, or another model, above.")
    for at, each in enumerate(validation.comparisons, 1):
        st.markdown(literal(each.describe()))
        _sentences(validation, each.differing(), f"differing{at}")


def apply_settings(validation: Validation) -> None:
    """The report and every tab follow the settings, whichever tab is open."""
    validation.wording = state.get("wording") or validation.wording
    validation.max_error = round(state.get("max error", 100 * validation.max_error) / 100, 6)


def robustness(validation: Validation) -> None:
    with st.expander("Test with your own names"):
        label = "A company on each line, or “person: …” or “country: …” (Ctrl+Enter to test them)"
        typed = st.text_area(label, **state.bound("own names", ""))
    state.put("wording", Wording.with_names(typed.splitlines()))
    apply_settings(validation)
    names = [outcome.test for outcome in validation.robustness]
    how = "Each test edits your sentences by rule, and compares the verdicts before and after."
    table = validation.robustness_table().round(3)
    clicked = widgets.clickable_table(table, "tests", how, opens="as a list of failing pairs")
    _choose("test", None if clicked is None else names[clicked])
    worst = names[table["passed"].fillna(1).idxmin()]
    name = st.selectbox("Failing pairs of the test", names, **state.bound("test", worst, names))
    pairs = validation.robustness[names.index(name)].failing()
    shown = pairs.rename(columns={"after": "text"})[
        ["text", "verdict_after", "verdict_before", "before", "row"]
    ]
    caption = f"{len(pairs):,} pair(s), the edited text first."
    if (clicked := widgets.clickable_table(shown, "pairs", caption, wrap=True)) is not None:
        state.open_in_explain(pairs["after"][clicked], about=pairs["about"][clicked])
    widgets.download_csv(pairs, "failing pairs", "These pairs (CSV)")


def review_bar(validation: Validation) -> None:
    if not (choice := validation.review_bar):
        st.info(NEEDS_LABELS)
        return
    label = "At most this many per cent wrong among the unflagged"
    bound = state.bound("max error", 100 * validation.max_error)
    st.number_input(label, 0.1, 50.0, step=0.5, format="%.1f", width=360, **bound)
    (st.success if choice.point else st.warning)(literal(choice.describe()))
    summary = choice.summary()
    how = "A higher bar sends more rows to a person, and leaves fewer errors among the rest."
    widgets.chart(figures.review_curve(summary), "review_bar", how, pd.DataFrame(summary["curve"]))
    with st.expander("The guarantee"):
        st.markdown(
            "Bars on a fixed grid are tested by exact binomial tests, downwards from seven starts "
            "that share a 5% risk (Learn then Test). So for at most 1 file in 20 is the true error "
            "at the chosen bar over the aim. That holds for texts drawn like these, if these were "
            "drawn independently, labelled rightly and not trained on."
        )
    if (
        choice.point
        and not ServerSettings.current().demo
        and st.button("Save a model with this bar")
    ):
        source, rows = validation.model.bundle.folder.name, validation.data.rows_sha256()
        name = f"{source}-bar-{choice.point.bar:g}-{rows[:6]}"
        saved = validation.save_model(own_folder("models") / name)
        state.put("bundles", [*state.get("bundles", []), str(saved.folder)])
        state.put("saved bar", (choice.summary(), str(saved.folder)))
        st.rerun()
    if (saved_bar := state.get("saved bar")) and saved_bar[0] == summary:
        st.markdown("Saved, and offered in the sidebar. On another day, open it with:")
        st.code(shlex.join(["qnlp", "dashboard", "--model", saved_bar[1]]), None, wrap_lines=True)


def drift_and_faithfulness(validation: Validation) -> None:
    st.markdown(f"**Drift.** {literal(describe_drift(validation.drift))}")
    if validation.drift is not None:
        widgets.table(validation.drift)
    st.markdown(
        "**Faithfulness.** Each part of up to 100 of your sentences is edited. DC is the share of "
        "edits that move the score the way that its attribution predicts, and PR the correlation "
        "of the predicted and the actual change. Shuffled attributions show what chance gives."
    )
    widgets.table(validation.faithfulness_table())
