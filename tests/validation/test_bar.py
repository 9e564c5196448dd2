import numpy as np
import pandas as pd
import pytest

import qnlp_core
from qnlp_core.audit.records import parse_stored
from qnlp_core.errors import OptionError
from qnlp_core.validation.bar import ReviewCurve
from qnlp_core.verification import verify
from tests.samples import made_up


def curve(confidence, correct):
    confidence = np.array(confidence, float)
    return ReviewCurve(confidence, np.array(correct), np.zeros(len(confidence), bool), 0.6)


@pytest.mark.parametrize("rows", [400, 4000])
def test_the_guarantee_holds_on_files_whose_true_error_is_known(rows):
    """A calibrated model with confidence uniform on [0.5, 1] errs on (1 - bar) / 2 above a bar."""
    rng, bars = np.random.default_rng(rows), []
    for _ in range(200):
        confidence = rng.uniform(0.5, 1, rows)
        point = curve(confidence, rng.random(rows) < confidence).choose(0.15).point
        bars += [point.bar] if point else []
    assert len(bars) > 100
    assert np.sum((1 - np.array(bars)) / 2 > 0.15) <= 0.05 * 200
    assert np.median(bars) < 0.9


def test_too_few_rows_are_told_apart_from_too_many_errors():
    enough = curve([0.97] * 163, [True] * 163).choose(0.03)
    assert (enough.least_rows, enough.point.unflagged) == (163, 163)  # 0.97^163 < 0.05 / 7
    assert "too small" in curve([0.97] * 162, [True] * 162).choose(0.03).describe()
    assert "No bar" in curve([0.97] * 1000, [True] * 900 + [False] * 100).choose(0.03).describe()


def test_copies_of_one_row_guarantee_nothing(lens, tmp_path):
    found = lens.evaluate(pd.DataFrame({"text": ["Sales rose."] * 500, "label": "positive"}))
    with pytest.raises(OptionError, match="too small"):
        found.save_model(tmp_path / "model")
    assert not (tmp_path / "model").exists()


@pytest.mark.parametrize("name", ["default", "kernel-en"])
def test_a_saved_model_flags_what_the_curve_says_and_its_records_verify(name, tmp_path):
    lens = qnlp_core.load(name)
    rows = lens.predict(sorted({text for text, _ in made_up(300)})).query("error == ''")
    confidence = rows.filter(like="p_").max(axis=1)
    unsure = confidence < confidence.median()
    other = rows["predicted"].map({lens.classes[0]: lens.classes[1]}).fillna(lens.classes[0])
    labelled = pd.DataFrame({"text": rows["text"], "label": other.where(unsure, rows["predicted"])})
    found = lens.evaluate(labelled, max_error=0.45)
    point, saved = found.review_bar.point, qnlp_core.load(found.save_model(tmp_path / "m").folder)
    again = saved.predict(rows["text"])
    assert again["predicted"].equals(rows["predicted"])
    assert (~again["needs_review"]).sum() == point.unflagged < len(rows)
    assert saved.model.calibration.review_below == point.bar
    assert saved.model.sha256 != lens.model.sha256
    assert not verify(parse_stored(saved.explain("Profit rose sharply.").to_json())).differences
