"""A kernel model's verdicts, scores and refusals must not mislead."""

import json
from itertools import product
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import qnlp_core
from qnlp_core.backends.options import Sampling
from qnlp_core.errors import OptionError
from qnlp_core.kernels import kernel, limits
from qnlp_core.kernels.decider import Decider
from qnlp_core.kernels.design import KernelSettings
from qnlp_core.kernels.limits import check_request
from qnlp_core.kernels.pipeline import make_classifier
from qnlp_core.kernels.rows import KernelData
from qnlp_core.kernels.training import RBF_SVM, train_kernel_model
from qnlp_core.models.card import Card
from tests.kernels.test_pipeline import reviews

OLD_BUNDLES = Path(__file__).parents[1] / "fixtures" / "kernel-bundles-1"


def trained(folder, data, sampling=None, **settings):
    rows = KernelData.of("reviews", data, "dev")
    return train_kernel_model(rows, KernelSettings(**settings), folder, Card(name="m"), sampling)


def noisy_reviews(count=300):
    data = reviews(count=count)
    wrong = np.random.default_rng(1).random(count) < 0.25
    return data.assign(label=data["label"].mask(wrong, "bad"))


@pytest.mark.parametrize("classifier", ["qsvc", "vqc", "svm"])
@pytest.mark.parametrize("rare_share", [0.5, 0.15])
def test_more_evidence_never_turns_a_verdict(classifier, rare_share):
    rng, design = np.random.default_rng(0), KernelSettings(classifier=classifier)
    good = rng.random(400) < rare_share
    scores = 2.5 * good[:, None] + rng.normal(size=(400, 1)) + 0.4 * rng.normal(size=(400, 3))
    fitted = make_classifier(design).fit(scores, good)
    decide = Decider.of(design, fitted["classify"], good)
    levels = [-300, -30, -6, -2, 0, 0.6, 1.2, 1.8, 2.5, 4, 8, 30, 300]
    grid = fitted["angles"].transform(np.array(list(product(levels, repeat=3))))
    verdicts = decide(grid).argmax(1).reshape([len(levels)] * 3)
    assert [np.diff(verdicts, axis=feature).min() for feature in range(3)] == [0, 0, 0]
    assert (verdicts[0, 0, 0], verdicts[-1, -1, -1]) == (0, 1)


@pytest.mark.parametrize("text", ["Thank you", "Great, thanks!", "awesome amazing"])
def test_the_shipped_model_counts_each_word_of_thanks_for_positive(text):
    record = qnlp_core.load("kernel-en").explain(text)
    assert record.label == "positive"
    assert all(word.attribution > 0 for word in record.words if word.text != "you")
    assert qnlp_core.load("kernel-en").predict(f"{text} " * 40)["predicted"][0] == "positive"


def test_a_bandwidth_that_wraps_round_the_circle_is_reported(tmp_path):
    assert "Caution" in trained(tmp_path / "wide", reviews(), bandwidth=3).card.summary
    assert "Caution" not in trained(tmp_path / "default", reviews()).card.summary


@pytest.mark.parametrize("name", ["qsvc", "vqc", "svm"])
def test_a_bundle_of_the_first_release_gives_what_it_gave(name):
    expected = json.loads((OLD_BUNDLES / "p_good.json").read_text())[name]
    found = qnlp_core.load(OLD_BUNDLES / name).predict(list(expected))["p_good"]
    assert list(found) == pytest.approx(list(expected.values()), abs=1e-9)


@pytest.mark.parametrize("splits", [[""] * 3, ["train", "train", "dev"]])
def test_repeated_texts_with_random_labels_score_no_better_than_chance(tmp_path, splits):
    rng = np.random.default_rng(0)
    texts = [" ".join(f"w{n}" for n in rng.integers(2000, size=6)) for _ in range(300)]
    data = pd.DataFrame({"text": texts, "label": rng.choice(["bad", "good"], 300)})
    forms = (str, str.upper, "{}!".format)
    copies = [
        data.assign(text=data["text"].map(form), split=np.where(data.index < 150, split, splits[0]))
        for form, split in zip(forms, splits, strict=True)
    ]
    card = trained(tmp_path / "m", pd.concat(copies, ignore_index=True)).card
    assert max(score.accuracy for (score,) in [card.scores, *card.baselines.values()]) < 0.68


@pytest.mark.parametrize("other", ["qsvc", "vqc"])
def test_the_classical_svm_scores_the_same_as_model_and_as_baseline(tmp_path, other):
    svm = trained(tmp_path / "svm", noisy_reviews(), classifier="svm")
    beside = trained(tmp_path / "other", noisy_reviews(), classifier=other)
    assert svm.card.scores == svm.card.baselines[RBF_SVM] == beside.card.baselines[RBF_SVM]
    assert qnlp_core.load(tmp_path / "svm").explain("great flight").encoding is None


def test_splits_are_known_by_their_usual_names():
    data = reviews(count=30).assign(split=["training"] * 20 + ["validation"] * 6 + ["testing"] * 4)
    found = [KernelData.of("f", data, split) for split in ("dev", "test", "Testing")]
    assert [(len(rows.train), len(rows.held_out)) for rows in found] == [(20, 6), (20, 4), (20, 4)]
    with pytest.raises(OptionError, match=r"no split 'train'\. It has: 'a', 'b'"):
        KernelData.of("f", data.assign(split=["a", "b"] * 15), "dev")


@pytest.mark.parametrize("sizes", [(60, 60), (1200, 300), (2400, 33), (3000, 9), (9000, 9000)])
@pytest.mark.parametrize("levels", [0, 2])
def test_the_advice_in_a_refusal_is_accepted(sizes, levels):
    labels, emulator = np.repeat(["a", "b"], sizes), Sampling("H2-1LE")
    if sum(sizes) >> levels < 77:
        return check_request(KernelSettings(haar_levels=levels), labels, emulator)
    with pytest.raises(OptionError) as refusal:
        check_request(KernelSettings(haar_levels=levels), labels, emulator)
    rows, _, haar = str(refusal.value).split("Train on at most ")[1].partition(" rows")
    fewer = np.repeat(["a", "b"], [int(rows) - 5, 5])
    check_request(KernelSettings(haar_levels=levels), fewer, emulator)
    assert ("Haar" in haar) == (sizes in [(60, 60), (1200, 300), (2400, 33)])
    if "Haar" in haar:
        check_request(KernelSettings(haar_levels=int(haar.split()[3])), labels, emulator)
    return None


def test_an_emulator_scores_as_many_rows_as_it_can_and_says_so(tmp_path, monkeypatch):
    for module in (limits, kernel):
        monkeypatch.setattr(module, "MAX_EMULATED", 24)
    model = trained(tmp_path / "m", reviews(), Sampling("H2-1LE", 50), haar_levels=5, features=1)
    count = 24 // model.decide.circuits_for_a_row
    emulated, exact = list(model.card.baselines.items())[:2]
    assert emulated[0] == f"the model, run on H2-1LE, on {count} of the rows"
    assert emulated[1][0].rows == exact[1][0].rows == count < model.card.scores[0].rows
