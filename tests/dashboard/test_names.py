import pytest

from qnlp_core.audit.log import AuditLog
from qnlp_dashboard import picker
from tests.dashboard.test_pages import html, press, visit
from tests.models.test_protocol import naming  # noqa: F401

pytestmark = pytest.mark.usefixtures("loopback")
TEXT = "Nokia won the contract from Ericsson."


@pytest.fixture
def lens(naming, monkeypatch):  # noqa: F811
    monkeypatch.setattr(picker, "lens_for", lambda name: naming)
    return naming


def test_each_name_gets_its_verdict_and_the_chosen_one_is_recorded(lens):
    app = visit(query={"q": TEXT, "about": "Ericsson"})
    for name in ("Nokia", "Ericsson"):
        record = lens.explain(TEXT, about=name)
        verdict = f"{record.label.capitalize()}, {record.probabilities[record.label]:.1%}"
        assert f'For {name}</small><div class="qnlp-verdict">{verdict}' in html(app)
    next(box for box in app.text_input if box.label == "Reviewer").set_value("A reviewer")
    press(app, "Save to the audit log")
    assert [entry.about for entry in AuditLog().entries()] == ["Ericsson"]
    app.text_area[0].set_value("Ericsson won the contract from Nokia.").run()
    assert "about" not in app.query_params


def test_a_name_that_is_not_in_the_text_is_refused(lens):
    assert "is not in this sentence" in visit(query={"q": TEXT, "about": "Volvo"}).error[0].value


def test_a_model_that_takes_no_name_offers_none_and_says_so_to_a_link():
    app = visit(query={"q": TEXT, "about": "Nokia", "model": "paper-mean"})
    assert "not about Nokia" in app.warning[0].value
    assert "For Nokia" not in html(app)
