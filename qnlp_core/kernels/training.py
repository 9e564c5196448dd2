"""Training a kernel model on a labelled table, with its baselines, into a bundle."""

from pathlib import Path

from sklearn.dummy import DummyClassifier
from sklearn.pipeline import Pipeline
from sklearn.svm import LinearSVC

from qnlp_core.backends.options import EXACT, Sampling
from qnlp_core.kernels.design import KernelSettings
from qnlp_core.kernels.model import KernelModel
from qnlp_core.kernels.pipeline import check_data, make_pipeline
from qnlp_core.kernels.reduction import vectorisers
from qnlp_core.kernels.rows import KernelData
from qnlp_core.kernels.saving import save_kernel_model
from qnlp_core.kernels.text import Preprocessor
from qnlp_core.models.bundle import check_destination, open_bundle
from qnlp_core.models.card import Card
from qnlp_core.models.drift import profile
from qnlp_core.progress import Progress, quiet


def _baselines(design: KernelSettings, classes: int) -> dict[str, Pipeline | DummyClassifier]:
    svm = LinearSVC(C=0.5, class_weight="balanced", random_state=0)
    steps = [("clean", Preprocessor(False)), ("vectors", vectorisers("supervised")), ("svm", svm)]
    return {
        "RBF SVM on the same features": make_pipeline(
            design.model_copy(update={"classifier": "svm"}), classes
        ),
        "TF-IDF SVM on words and letters": Pipeline(steps),
        "majority class": DummyClassifier(),
    }


def train_kernel_model(
    rows: KernelData,
    design: KernelSettings,
    output: Path,
    card: Card,
    sampling: Sampling | None = None,
    progress: Progress = quiet,
) -> KernelModel:
    """It is trained and scored on `sampling`'s backend. The bundle predicts exactly."""
    sampling = sampling or Sampling()
    texts, labels, held_out = (
        list(rows.train["text"]),
        list(rows.train["label"]),
        list(rows.held_out["text"]),
    )
    check_destination(output)
    check_data(design, texts, labels, sampling)
    classes = len(set(labels))
    baselines = _baselines(design, classes)
    progress("Training", 0, 1 + len(baselines))
    # scikit-learn deep-copies parameters, which a function survives and a bound method does not.
    pipeline = make_pipeline(design, classes, sampling, lambda *where: progress(*where)).fit(
        texts, labels
    )
    beside = {}
    if sampling.backend != EXACT:
        beside[f"{card.name} on {sampling.backend}"] = [rows.score(pipeline.predict(held_out))]
    for done, (name, baseline) in enumerate(baselines.items(), 1):
        progress("Training the baselines", done, 1 + len(baselines))
        beside[name] = [rows.score(baseline.fit(texts, labels).predict(held_out))]
    save_kernel_model(output, pipeline, design, labels, card)
    model = KernelModel(open_bundle(output))
    predicted = [model.classes[at] for at in model.decide(model.angles(held_out)).argmax(1)]
    facts = {
        "scores": [rows.score(predicted)],
        "baselines": beside,
        "recipe": design.model_dump(),
        "profile": profile(model.judge(held_out), model.classes),
    }
    model.bundle.write_card(card.model_copy(update=facts))
    return KernelModel(open_bundle(output))
