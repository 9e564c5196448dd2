import json

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV
from sklearn.svm import SVC
from sklearn.utils.estimator_checks import check_estimator

import qnlp_core
from qnlp_core.errors import TextError
from qnlp_core.kernels.angles import AngleScaler
from qnlp_core.kernels.design import KernelSettings
from qnlp_core.kernels.haar import HaarCompressed
from qnlp_core.kernels.pipeline import make_pipeline
from qnlp_core.kernels.qsvc import QSVC
from qnlp_core.kernels.rows import KernelData
from qnlp_core.kernels.text import Preprocessor
from qnlp_core.kernels.training import train_kernel_model
from qnlp_core.kernels.vqc import VQC
from qnlp_core.models.card import Card
from qnlp_core.studies.kernel_paper import kernel_tables
from tests.samples import write_csv

WORDS = {
    "bad": "awful rude late lost",
    "good": "great kind quick thanks",
    "plain": "gate seat monday bag",
}


def reviews(classes=("bad", "good"), count=120):
    rng = np.random.default_rng(0)
    labels = rng.choice(classes, count)
    texts = [
        " ".join([*rng.choice(WORDS[label].split(), 2), f"flight {at}"])
        for at, label in enumerate(labels)
    ]
    return pd.DataFrame({"text": texts, "label": labels, "split": ""})


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize(
    "estimator",
    [
        Preprocessor(),
        AngleScaler(),
        AngleScaler(saturate=True),
        QSVC(),
        VQC(steps=20),
        HaarCompressed(LogisticRegression()),
    ],
    ids=repr,
)
def test_scikit_learns_estimator_checks(estimator):
    results = check_estimator(estimator, on_fail=None)
    assert [(r["check_name"], r["exception"]) for r in results if r["status"] == "failed"] == []


def test_bengali_keeps_its_vowel_signs_and_both_languages_their_negations():
    assert Preprocessor().transform(["আমি খুশি নই, ভালো লাগে না।", "It is NOT good"]) == [
        "খুশি নই ভালো লাগে না",
        "not good",
    ]
    assert Preprocessor().transform(["ভাল\u09c7\u09be"]) == ["ভাল\u09cb"]


def test_haar_averages_within_each_class():
    fitted = HaarCompressed(SVC(), 1).fit([[0], [10], [2], [14]], ["a", "b", "a", "b"])
    assert fitted.estimator_.support_vectors_.ravel() == pytest.approx([1, 12])


def test_a_grid_search_finds_the_usable_bandwidth():
    data, grid = reviews(), {"classify__angles__bandwidth": [9, 0.2]}
    search = GridSearchCV(make_pipeline(KernelSettings(reduction="pca")), grid, cv=2).fit(
        data["text"], data["label"]
    )
    assert (search.best_params_, search.best_score_ > 0.9) == (
        {"classify__angles__bandwidth": 0.2},
        True,
    )


@pytest.mark.parametrize(
    ("classes", "design"),
    [
        (["bad", "good"], KernelSettings(features=2)),
        (
            ["bad", "good"],
            KernelSettings(reduction="pca", classifier="vqc", features=2, bandwidth=0.4),
        ),
        (list(WORDS), KernelSettings(features=3, haar_levels=1, entanglement="full")),
        (list(WORDS), KernelSettings(reduction="pca", classifier="svm")),
    ],
)
def test_a_bundle_predicts_like_its_pipeline(tmp_path, classes, design):
    rows = KernelData.of("reviews", reviews(classes), "dev")
    train_kernel_model(rows, design, tmp_path / "m", Card(name="m"))
    pipeline = make_pipeline(design, len(classes)).fit(rows.train["text"], rows.train["label"])
    found = qnlp_core.load(tmp_path / "m").predict(rows.held_out["text"])["predicted"]
    assert list(found) == list(pipeline.predict(rows.held_out["text"]))
    assert (found == rows.held_out["label"]).mean() > 0.9


@pytest.mark.parametrize(
    ("data", "options", "message"),
    [
        (reviews(["bad"]), [], "two classes"),
        (reviews().assign(text=["day " * n for n in range(1, 121)]), [], "different words"),
        (reviews().assign(text="nice day"), [], "too few different texts"),
        (reviews(count=30), ["--haar-levels", 5], "Haar level"),
        (reviews(), ["--features", 40], "features"),
        (reviews(), ["--backend", "H2-1LE"], "at most 77 rows, or use 1 Haar level"),
        (reviews(), ["--backend", "H2-1-noisy", "--classifier", "svm"], "has no circuit"),
        (reviews(), ["--classes", "good,nice"], "No row has the label 'nice'"),
    ],
)
def test_bad_requests_get_a_clear_message(qnlp, tmp_path, data, options, message):
    done = qnlp(
        "kernel",
        "train",
        write_csv(tmp_path / "d.csv", data.values[:, :2]),
        "--output",
        tmp_path / "m",
        *options,
    )
    assert (done.returncode, message in done.stderr.splitlines()[-1]) == (2, True)


@pytest.mark.parametrize(
    ("name", "good", "bad"),
    [
        ("kernel-en", "Thanks, great crew", "Rude staff and lost bags"),
        ("kernel-bn", "অসাধারণ সুন্দর গান", "খুব বাজে এবং ফালতু"),
    ],
)
def test_the_shipped_models(qnlp, tmp_path, name, good, bad):
    file = write_csv(tmp_path / "d.csv", [(good, "positive"), (bad, "negative")])
    assert json.loads(qnlp("evaluate", file, "--model", name, "--json").stdout)["accuracy"] == 1
    model = qnlp_core.load(name)
    assert max(word.attribution for word in model.explain(good).words) > 0
    with pytest.raises(TextError, match="knows no word"):
        model.explain("qqqzzz")


def test_the_papers_tables_stand_beside_the_majority_rate():
    data = reviews(count=200).assign(split=["train"] * 150 + ["test"] * 50)
    tables = kernel_tables({"tweets": data, "bengali": data}, ["full"], seeds=1)
    commonest = data["label"][:150].mode()[0]
    assert list(tables) == [f"Table {number}" for number in ("I", "II", "III", "IV", "V")]
    assert set(tables["Table IV"]["majority accuracy"]) == {
        (data["label"][150:] == commonest).mean()
    }


@pytest.mark.parametrize("features", [1, 3])
def test_a_vqc_with_default_settings_tells_a_feature_from_its_negative(features):
    rows = KernelData.of("reviews", reviews(), "dev")
    pipeline = make_pipeline(KernelSettings(classifier="vqc", features=features))
    pipeline.fit(rows.train["text"], rows.train["label"])
    assert pipeline.score(rows.held_out["text"], rows.held_out["label"]) > 0.9
