"""Training a kernel model on a labelled table, with its baselines, into a bundle."""

from pathlib import Path

from sklearn.dummy import DummyClassifier
from sklearn.pipeline import Pipeline
from sklearn.svm import LinearSVC

from qnlp_core.backends.options import EXACT, Sampling
from qnlp_core.circuits.gates import Floats
from qnlp_core.kernels.decider import Decider
from qnlp_core.kernels.design import KernelSettings
from qnlp_core.kernels.evidence import turned_share
from qnlp_core.kernels.limits import check_request, most_scored_rows
from qnlp_core.kernels.model import KernelModel
from qnlp_core.kernels.pipeline import (
    check_texts,
    fitted_classifier,
    make_classifier,
    make_pipeline,
)
from qnlp_core.kernels.reduction import vectorisers
from qnlp_core.kernels.rows import KernelData
from qnlp_core.kernels.saving import save_kernel_model
from qnlp_core.kernels.text import Preprocessor
from qnlp_core.models.bundle import check_destination, open_bundle
from qnlp_core.models.card import Card, SplitScore
from qnlp_core.models.drift import profile
from qnlp_core.progress import Progress, quiet

RBF_SVM, TF_IDF_SVM, MAJORITY = (
    "RBF SVM on the same features",
    "TF-IDF SVM on words and letters",
    "majority class",
)


def _score(
    model: KernelModel,
    decider: Decider,
    rows: KernelData,
    sampling: Sampling,
    progress: Progress = quiet,
) -> list[SplitScore]:
    """The one way in which any classifier on the model's angles is scored."""
    probabilities = decider(model.angles(list(rows.held_out["text"])), sampling, progress)
    return [rows.score([model.classes[at] for at in probabilities.argmax(1)])]


def _backend_scores(
    model: KernelModel, rows: KernelData, sampling: Sampling, progress: Progress
) -> dict[str, list[SplitScore]]:
    """An emulator scores as many rows as it can, beside the exact result on those same rows."""
    if sampling.backend == EXACT:
        return {}
    some = rows.scoring_at_most(most_scored_rows(sampling.backend, model.decide.circuits_for_a_row))
    scores = _score(model, model.decide, some, sampling, progress)
    if (count := len(some.held_out)) == len(rows.held_out):
        return {f"the model, run on {sampling.backend}": scores}
    return {
        f"the model, run on {sampling.backend}, on {count} of the rows": scores,
        f"the model, exact, on those {count} rows": _score(model, model.decide, some, Sampling()),
    }


def _baselines(model: KernelModel, angles: Floats, rows: KernelData) -> dict[str, list[SplitScore]]:
    """`angles` are those that the model's own classifier was trained on."""
    texts, labels = list(rows.train["text"]), list(rows.train["label"])
    design = model.design.model_copy(update={"classifier": "svm"})
    rbf = Decider.of(design, make_classifier(design)["classify"].fit(angles, labels), labels)
    svm = LinearSVC(C=0.5, class_weight="balanced", random_state=0)
    steps = [("clean", Preprocessor(False)), ("vectors", vectorisers("supervised")), ("svm", svm)]
    return {RBF_SVM: _score(model, rbf, rows, Sampling())} | {
        name: [rows.score(baseline.fit(texts, labels).predict(list(rows.held_out["text"])))]
        for name, baseline in ((TF_IDF_SVM, Pipeline(steps)), (MAJORITY, DummyClassifier()))
    }


def _caution(model: KernelModel, angles: Floats) -> str:
    """A wide bandwidth, or labels that the texts do not predict, can break the law of evidence."""
    if model.design.reduction != "supervised":
        return ""
    share = turned_share(model.decide, angles, len(model.classes))
    warning = f" Caution: in {share:.1%} of trials, more evidence for a verdict turned it."
    return warning if share else ""


def train_kernel_model(
    rows: KernelData,
    design: KernelSettings,
    output: Path,
    card: Card,
    sampling: Sampling | None = None,
    progress: Progress = quiet,
) -> KernelModel:
    """Train a model, write its bundle, and put its scores and its baselines' on its card.

    Args:
        rows: The rows to train on, and those to score on.
        design: The model's settings.
        output: The folder for the bundle.
        card: Its name, summary and terms.
        sampling: The backend that it is trained and scored on. The bundle predicts exactly.
        progress: Called with a task's name, the steps done and the steps in all.
    """
    sampling = sampling or Sampling()
    texts, labels = list(rows.train["text"]), list(rows.train["label"])
    check_destination(output)
    check_request(design, labels, sampling)
    check_texts(design, texts)
    progress("Training", 0, 2)
    # scikit-learn deep-copies parameters, which a function survives and a bound method does not.
    pipeline = make_pipeline(design, len(set(labels)), sampling, lambda *where: progress(*where))
    save_kernel_model(output, pipeline.fit(texts, labels), design, labels, card)
    model, angles = KernelModel(open_bundle(output)), fitted_classifier(pipeline)["classify"].rows_
    on_backend = _backend_scores(model, rows, sampling, progress)
    progress("Training the baselines", 1, 2)
    facts = {
        "summary": card.summary + _caution(model, angles),
        "scores": _score(model, model.decide, rows, Sampling()),
        "baselines": on_backend | _baselines(model, angles, rows),
        "recipe": design.model_dump(),
        "profile": profile(model.verdicts(list(rows.held_out["text"])), model.classes),
    }
    model.bundle.write_card(card.model_copy(update=facts))
    return KernelModel(open_bundle(output))
