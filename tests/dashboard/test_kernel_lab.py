import pytest

from qnlp_core.explain.quantum import quantum_table
from qnlp_core.files.export import csv_bytes
from tests.dashboard.steps import figures
from tests.dashboard.test_pages import html, press, visit
from tests.kernels.test_pipeline import reviews

pytestmark = pytest.mark.usefixtures("loopback")


def box(app, label):
    return next((found for found in app.selectbox if found.label == label), None)


def test_runs_stand_side_by_side_under_their_settings():
    app = visit("kernel_lab", **{"lab most": 100})
    assert "Positive" in html(app)
    press(press(app, "Train"), "Train")
    box(app, "Backend").select("H2-1-noisy").run()
    box(app, "Classifier").select("svm").run()
    assert box(app, "Backend") is None
    runs = press(app, "Train").tabs[1].dataframe[0].value
    assert (list(runs["run"]), list(runs["backend"].isna())) == ([2, 1], [True, False])
    newest, first = box(app, "Kernel model").options[-2:]
    assert first.startswith("Run 1: Quantum SVM, 3 supervised features, linear entanglement")
    assert newest.startswith("Run 2: Classical RBF SVM, 3 supervised features; 100 rows")
    assert len(figures(app.tabs[1])) == 4
    box(app, "Kernel model").select(newest).run()
    assert len(figures(app.tabs[0])) == 1  # its words, and no qubits or circuit


def test_any_column_can_hold_the_labels_and_each_tab_keeps_its_errors():
    data = csv_bytes([("text", "airline_sentiment"), *reviews().values[:, :2]])
    kept = {"lab data": "Upload a file", "upload.lab": ("tweets.csv", data, "id")}
    app = visit("kernel_lab", **kept, **{"sentence for kernel-en": "qqqzzz", "Backend": "H2-1LE"})
    box(app, "The column that holds the labels").select("airline_sentiment").run()
    (trying,), (training,) = (tab.error for tab in press(app, "Train").tabs)
    assert ("knows no word" in trying.value, "Haar" in training.value) == (True, True)
    assert len(app.error) == 2


def test_explain_shows_each_steps_entanglement(lens):
    app = visit(query={"q": "The net loss narrowed", "inside": "Entanglement"})
    shown = next(table.value for table in app.dataframe if "purity" in table.value)
    assert shown.equals(quantum_table(lens.read("The net loss narrowed")))
