"""`qnlp evaluate` and `lens.evaluate`, against answers worked out by hand."""

import csv
import json

import pandas as pd
import pytest
from scipy.stats import binomtest

import qnlp_core
from qnlp_core.errors import FileError
from qnlp_core.language.tokens import ABOUT, NAME
from qnlp_core.models.drift import describe_drift, drift_table
from qnlp_core.validation.comparison import mcnemar
from tests.samples import made_up, write_csv

UP, DOWN = "Sales rose.", "Sales fell."


def evaluate(lens, rows, header=("text", "label"), **options):
    return lens.evaluate(pd.DataFrame(rows, columns=list(header)), **options)


def test_own_spellings_are_read_and_rows_with_no_label_are_counted(qnlp, tmp_path):
    rows = [
        (7, UP, "Bullish"),
        (8, DOWN, "BULLISH "),
        (9, DOWN, "neg"),
        (10, UP, ""),
        (11, "", "neg"),
    ]
    file = write_csv(tmp_path / "a.csv", rows, ("id", "headline", "view"))
    done = qnlp(
        "evaluate", file, "--label-column", "view", "--json", "--output", tmp_path / "o.csv"
    )
    found = json.loads(done.stdout)
    assert (found["rows"], found["unlabelled"], found["errors"]) == (3, 1, 1)
    assert found["accuracy"] == pytest.approx(2 / 3)
    assert "read bullish as positive, neg as negative" in done.stderr
    written = list(csv.DictReader((tmp_path / "o.csv").open(encoding="utf-8")))
    assert [(row["id"], row["view"]) for row in written] == [(str(n), v) for n, _, v in rows]


def test_numbers_are_never_guessed(lens):
    rows = [(UP, 1), (DOWN, -1), (DOWN, None), (UP, 9)]
    with pytest.raises(FileError, match=r"'1', '-1', '9'.*--labels"):
        evaluate(lens, rows)
    found = evaluate(lens, rows, labels={1: "positive", "-1": "Negative", 9: ""}).scores()
    assert (found["rows"], found["accuracy"], found["unlabelled"]) == (2, 1, 2)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--labels", "positive"], "LABEL=CLASS"),
        (["--labels", "positive=great"], "classes are"),
        (["--labels", "a=positive,A=negative"], "two classes"),
        (["--labels", "positive="], "No row"),
        (["--slice-column", "sector"], "no column 'sector'"),
        (["--label-column", "label", "--compare-column", "label"], "cannot hold both"),
        (["--compare-model", "nothing"], "no model"),
        (["--max-error", "3"], "between 0 and 1"),
        (["--max-error", "nan"], "between 0 and 1"),
        (["--max-error", "few"], "takes a share"),
        (["--names", "missing.txt"], "Cannot read"),
        (["--report", "a.csv"], "already used"),
    ],
)
def test_a_bad_option_gives_one_line(qnlp, tmp_path, monkeypatch, lens, options, message):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(qnlp_core, "load", lambda *_: lens)
    done = qnlp("evaluate", write_csv(tmp_path / "a.csv", [(UP, "positive")]), *options)
    assert (done.returncode, len(done.stderr.splitlines()), done.stdout) == (2, 1, "")
    assert message in done.stderr


def test_slices_come_worst_first_and_lead_to_their_rows(lens):
    rows = [(UP, "positive", "banks")] * 30 + [(DOWN, "positive", "oil")] * 3
    rows += [(DOWN, "negative", "oil"), ("Sales didn't rise 5%.", "", "oil")]
    found = evaluate(lens, rows, ("text", "label", "Sector"), slice_column="sector")
    worst, *rest = found.summary()["slices"]
    assert worst == {
        "by": "Sector",
        "value": "oil",
        "rows": 4,
        "accuracy": 0.25,
        "interval": pytest.approx(list(binomtest(1, 4).proportion_ci())),
        "too_small": True,
    }
    assert (rest[-1]["value"], rest[-1]["too_small"]) == ("banks", False)
    assert {each["by"] for each in rest} >= {"length", "numbers", "negation", "unknown words"}
    assert list(found.rows(found.slices[0].index)["Sector"]) == ["oil"] * 4
    groups = found.evaluation.groups()
    assert list(groups["Labelled positive, predicted negative"]) == [30, 31, 32]
    assert sum(len(index) for name, index in groups.items() if "Confidence" in name) == 34


def test_a_comparison_says_who_is_right_where_they_differ(lens):
    rows = [(UP, "positive", "0")] * 8 + [(UP, "negative", "0"), (UP, "neutral", "0")]
    rows += [(UP, "positive", "1")] * 5 + [(UP, "positive", ""), (UP, "", "0")]
    options = {"compare_column": "old", "compare_labels": {0: "negative", 1: "positive"}}
    (comparison,) = evaluate(lens, rows, ("text", "label", "old"), **options).comparisons
    found = comparison.summary()
    counts = [found[f"{who}_right"] for who in ("only_this", "only_other", "neither")]
    assert (found["rows"], found["labelled"], counts) == (16, 15, [8, 1, 1])
    assert (found["agreement"], found["p_value"]) == (5 / 16, pytest.approx(20 / 512))
    assert [row["row"] for row in found["differing"]] == [*range(1, 11), 17]
    assert "This model is better" in comparison.describe()


@pytest.mark.parametrize(("ours", "theirs"), [(0, 1), (5, 5), (3, 14), (600, 500)])
def test_the_paired_test_is_scipys(ours, theirs):
    assert mcnemar(ours, theirs) == pytest.approx(binomtest(ours, ours + theirs).pvalue)


def test_with_no_labels_a_comparison_gives_agreement_alone(qnlp, tmp_path):
    file = write_csv(tmp_path / "a.csv", [(UP, "pos"), (DOWN, "pos")], ("text", "sentiment"))
    found = json.loads(qnlp("evaluate", file, "--compare-column", "sentiment", "--json").stdout)
    assert (found["rows"], found["accuracy"], found["review_bar"]) == (0, None, None)
    assert [(each["agreement"], each["p_value"]) for each in found["comparisons"]] == [(0.5, None)]


def test_drift_notices_poor_accuracy_and_never_vouches_without_labels(lens):
    verdicts = lens.model.verdicts([text for text, _ in made_up(100)])
    right = [verdict.label for verdict in verdicts]
    wrong = [next(name for name in lens.classes if name != label) for label in right]

    def accuracy_drifted(labels):
        return drift_table(lens.card, lens.classes, verdicts, labels)["drifted"][0]

    assert (accuracy_drifted(right), accuracy_drifted(right[:63] + wrong[63:])) == (False, True)
    calm = drift_table(lens.card, lens.classes, verdicts).assign(drifted=False)
    assert "does not show that the verdicts are right" in describe_drift(calm)


def test_each_row_is_predicted_and_edited_for_its_own_company(lens, monkeypatch):
    index = lens.model.ansatz.index
    monkeypatch.setitem(index, ABOUT, index.get(ABOUT, index[NAME]))
    text = "Nokia won the contract from Ericsson."
    rows = [(text, "positive", "Nokia"), (text, "negative", "Ericsson"), (text, "neutral", "Kone")]
    found = evaluate(lens, rows, ("text", "label", "firm"), about_column="firm")
    expected = lens.predict([text] * 3, about=["Nokia", "Ericsson", "Kone"])
    assert found.results["p_positive"].equals(expected["p_positive"])
    assert (found.scores()["rows"], found.scores()["errors"]) == (2, 1)
    assert all(pair.verdict_after for test in found.robustness for pair in test.failures)
