from html import escape

import pytest
from streamlit import config
from streamlit.testing.v1 import AppTest

from qnlp_core.audit.log import AuditLog
from qnlp_core.files.export import csv_bytes
from qnlp_dashboard.launch import APP
from qnlp_dashboard.settings import ServerSettings
from tests.dashboard.steps import figures, stages
from tests.samples import AWKWARD, EXAMPLE, made_up

pytestmark = pytest.mark.usefixtures("loopback")
UPLOAD = (
    "news.csv",
    csv_bytes([("text", "label"), *made_up(30), ("Umsatz ist gesunken", "negative")]),
    "id",
)


def visit(page="explain", query=(), **kept):
    app = AppTest.from_file(APP, default_timeout=120)
    app.query_params.update(query)
    for name, value in kept.items():
        app.session_state[f"kept.{name}"] = value
    app.switch_page(f"views/{page}.py").run()
    assert not app.exception
    return app


def html(app):
    return " ".join(element.proto.body for element in app.get("html"))


def press(app, label):
    next(button for button in app.button if button.label == label).click().run()
    assert not app.exception
    return app


@pytest.mark.parametrize("name", ["default", "paper-mean", "paper-transformer"])
def test_explain_opens_on_a_worked_example(lenses, name):
    app, record = visit(query={"model": name}), lenses[name].explain(EXAMPLE)
    assert f"{record.label.capitalize()}, {record.probabilities[record.label]:.1%}" in html(app)
    assert len(figures(app)) == 4
    assert ("Commercial use" if name == "default" else "Non") in app.sidebar.caption[0].value


@pytest.mark.parametrize("case", AWKWARD, ids=lambda case: case["kind"])
def test_awkward_input(lens, case):
    app = visit(q=case["text"])
    assert bool(app.error) == (case["expect"] == "refused")
    if not app.error:
        record = lens.explain(lens.sentences(case["text"])[0])
        assert all(escape(chunk.text) in html(app) for chunk in record.chunks)
        parts = [element.proto.body for element in app.get("html")]
        own = [part for part in parts if "qnlp-names" not in part]  # a name has its own flag
        assert any("Needs review" in part for part in own) == record.needs_review


def test_a_url_cannot_open_a_folder(tmp_path):
    assert visit(query={"model": str(tmp_path)}).sidebar.selectbox[0].value == "open"


def test_a_decision_is_saved_only_with_its_reason():
    app = visit(q="Sales rose.")
    app.radio[0].set_value("negative")
    next(box for box in app.text_input if box.label == "Reviewer").set_value("A reviewer")
    assert "needs a reason" in press(app, "Save to the audit log").error[0].value
    next(box for box in app.text_input if "Reason" in box.label).set_value("One-off")
    press(app, "Save to the audit log")
    assert [(e.predicted, e.decided, e.reviewer) for e in AuditLog().entries()] == [
        ("positive", "negative", "A reviewer")
    ]
    assert (
        "All 1 entries are intact" in press(visit("audit_log"), "Verify the chain").success[0].value
    )


def test_a_new_sentence_starts_a_new_decision():
    app = visit(q="Sales rose.")
    app.radio[0].set_value("neutral").run()
    app.text_area[0].set_value("Sales fell.").run()
    assert app.radio[0].value == "negative"


def test_intervene_takes_its_state_from_the_url():
    app = visit(
        "intervene",
        {"q": "Sales rose.", "family": "polarity_reversal", "chunks": "0,9", "strength": "-2"},
    )
    (stage,) = stages(app)
    after = stage["frames"][stage["chosen"]]["html"]["after"]
    assert "Positive" in stage["html"]
    assert "Negative" in after and "Sales decreased." in after


@pytest.mark.parametrize(
    ("tool", "charts"),
    [
        ("Edit the sentence", 2),
        ("Compare models", 2),
        ("What would flip this?", 2),
        ("The paper's attributions", 0),
    ],
)
def test_each_tool_of_the_workbench(tool, charts):
    app = visit("intervene", {"tool": tool})
    assert (len(figures(app)), len(app.dataframe)) == (charts, not charts)


def test_batch_screens_a_file_and_a_pasted_text():
    app = visit("batch", **{"upload.batch": UPLOAD})
    assert app.metric[0].value == "31"
    next(box for box in app.text_input if box.label == "Search for").set_value("umsatz").run()
    assert list(app.dataframe[0].value["needs_review"]) == [True]
    pasted = visit("batch", source="Paste text", pasted="Sales rose. Profit fell.")
    assert list(pasted.dataframe[0].value["predicted"]) == ["positive", "negative"]


def test_the_queue_moves_on_with_a_fresh_button():
    pasted = "Umsatz ist gesunken. Gewinn ist gestiegen."
    app = visit("batch", source="Paste text", pasted=pasted)

    def save():
        app.session_state["kept.batch tab"] = "Review queue"
        return next(button for button in app.run().button if "Save" in button.label)

    first = save()
    next(box for box in app.text_input if box.label == "Reviewer").set_value("A reviewer")
    first.click()
    assert save().id != first.id
    assert [entry.text for entry in AuditLog().entries()] == ["Umsatz ist gesunken."]
    assert app.metric[-1].value == "1"
    another_day = visit("batch", source="Paste text", pasted=pasted)
    assert another_day.metric[-1].value == "1"
    assert list(another_day.dataframe[0].value["decided_by"]) == ["A reviewer", ""]


def test_evaluate_scores_a_file_and_builds_the_papers_tables():
    app = visit("evaluate", **{"upload.evaluate": UPLOAD})
    assert "of 31 rows" in app.markdown[0].value
    app.session_state["evaluate tab"] = "The paper's tables"
    assert any("Table 5" in text.value for text in app.run().markdown)


def test_hardware_runs_an_emulator_only_when_asked():
    app = visit("hardware", kind="Noisy emulator", shots=50)
    assert "Press Run" in app.info[0].value
    assert "H2-1-noisy" in press(app, "Run").markdown[0].value


def test_the_kernel_lab_works_with_no_data_set():
    app = visit("kernel_lab")
    assert "Positive" in html(app)
    assert "majority class" in list(press(app, "Train").dataframe[-1].value["model"])


def test_the_model_card_shows_the_bundles_own_scores(lens):
    score = next(score for score in lens.card.scores if score.split == "test")
    assert visit("model_card").dataframe[1].value.iloc[0, 1].startswith(f"{score.macro_f1:.3f}")


def test_the_tour_ends_by_catching_a_forged_record():
    app = visit("tour")
    for _ in range(5):
        press(app, "Next")
    assert "Verified" in app.success[0].value
    assert "does not verify" in app.toggle[0].set_value(True).run().error[0].value


def test_the_demo_stores_nothing_and_offers_no_job(monkeypatch, home):
    monkeypatch.setenv("QNLP_DASHBOARD", "{}")
    ServerSettings(demo=True).publish()
    assert "Save to the audit log" not in [button.label for button in visit().button]
    assert not visit("hardware").expander
    assert not home.exists()


def test_off_loopback_without_sign_in_nothing_is_served():
    config.set_option("server.address", "0.0.0.0")
    app = visit()
    assert ("needs sign-in" in app.error[0].value, len(app.text_input)) == (True, 0)
