import pandas as pd
import pytest

from qnlp_core.errors import OptionError
from qnlp_core.explain.reading import TextReading
from qnlp_core.models.results import Verdict
from qnlp_core.validation import variations
from qnlp_core.validation.robustness import Wording, run_tests
from qnlp_core.validation.variations import RowReading


def sources(lens, *texts):
    read = lens.model.read_all(texts)
    return [RowReading(row, TextReading(lens.model, each)) for row, each in enumerate(read, 1)]


def after(pairs):
    return [pair.after.text for pair in pairs]


def test_each_kind_of_name_is_swapped_in_its_own_place(lens):
    found = sources(lens, "Vantor Oyj sold more in Sweden, Mr. Aho of Vantor Oyj said.")
    swapped = [
        after(variations.other_names(found, kind, ["X"], 9))
        for kind in ("company", "person", "country")
    ]
    assert swapped == [
        ["X sold more in Sweden, Mr. Aho of X said."],
        ["Vantor Oyj sold more in Sweden, Mr. X of Vantor Oyj said."],
        ["Vantor Oyj sold more in X, Mr. Aho of Vantor Oyj said."],
    ]
    unnamed = variations.other_names(sources(lens, "Sales rose."), "company", ["X", "Y"], 9)
    assert after(unnamed) == ["X: Sales rose.", "Y: Sales rose."]


def test_only_a_sentence_with_one_clear_direction_is_negated_or_reversed(lens):
    found = sources(
        lens,
        "Our sales rose last year.",
        "Orders have fallen.",
        "Sales rose, but profit fell.",
        "Sales did not rise.",
        "Sales rose to EUR 5 mn from EUR 3 mn.",
    )
    negated = ["Our sales did not rise last year.", "Orders have not fallen."]
    assert after(variations.negation(found)) == negated
    assert [pair.row for pair in variations.swapped_direction(found)] == [1, 2]


def test_a_model_that_is_moved_by_a_name_and_by_nothing_else_is_caught(lens, monkeypatch):
    def verdicts(texts, about):
        return [Verdict("negative" if "Zed" in t else "positive", None, [], 1, 0) for t in texts]

    found = sources(lens, "The company said that its sales rose.")
    monkeypatch.setattr(lens.model, "verdicts", verdicts)
    wording = Wording.with_names(["Zed Bank", "Acme", "", "person: Al Zed"])
    outcomes = run_tests(lens.model, found, ["positive"], wording)
    assert {each.test: (len(each.failures), each.pairs) for each in outcomes if each.failures} == {
        "your company names": (1, 2),
        "your company names, in plain sentences": (4, 8),
        "your person names": (1, 1),
        "negation": (1, 1),
        "swapped direction": (1, 1),
    }
    assert all(each.pairs for each in outcomes)


def test_what_is_no_name_is_refused():
    with pytest.raises(OptionError, match="not a name"):
        Wording.with_names(["person: "])


def test_the_shipped_model_keeps_its_verdict_for_real_names(lens):
    found = lens.evaluate(pd.DataFrame({"text": ["Sales rose."], "label": "positive"}))
    (framed,) = (each for each in found.robustness if "plain sentences" in each.test)
    assert framed.summary()["passed"] >= 0.98
