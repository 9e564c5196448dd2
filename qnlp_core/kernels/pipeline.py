"""The whole pipeline from a few settings. Everything in it is fitted on the training rows only."""

from collections.abc import Sequence

from sklearn.base import BaseEstimator
from sklearn.decomposition import PCA
from sklearn.ensemble import StackingClassifier
from sklearn.model_selection import StratifiedKFold
from sklearn.pipeline import Pipeline
from sklearn.svm import SVC

from qnlp_core.backends.options import Sampling
from qnlp_core.errors import OptionError
from qnlp_core.kernels.angles import KERNEL_CENTRE, VQC_CENTRE, AngleScaler
from qnlp_core.kernels.design import KERNEL_BANDWIDTH, KernelSettings
from qnlp_core.kernels.haar import HaarCompressed
from qnlp_core.kernels.limits import FOLDS, learners_needed
from qnlp_core.kernels.qsvc import QSVC
from qnlp_core.kernels.reduction import learners, vectorisers
from qnlp_core.kernels.text import Preprocessor
from qnlp_core.kernels.vqc import VQC
from qnlp_core.progress import Progress


def make_classifier(
    design: KernelSettings, sampling: Sampling | None = None, progress: Progress | None = None
) -> Pipeline:
    """The steps from features to labels: "angles", and then "classify"."""
    # Whatever the bandwidth, the RBF kernel is as wide as the quantum kernel is by default. A
    # narrower one would forget a text's class once its evidence passed that of the training rows.
    classifier: BaseEstimator = SVC(C=design.C, gamma=(KERNEL_BANDWIDTH / design.bandwidth) ** 2)
    if design.classifier == "qsvc":
        classifier = QSVC(design.C, design.entanglement, design.reps, sampling, progress)
    elif design.classifier == "vqc":
        classifier = VQC(
            design.entanglement,
            design.reps,
            random_state=design.seed,
            sampling=sampling,
            progress=progress,
            monotone=design.reduction == "supervised",
        )
    centre = VQC_CENTRE if design.classifier == "vqc" else KERNEL_CENTRE
    return Pipeline(
        [
            ("angles", AngleScaler(design.bandwidth, centre, saturate=True)),
            ("classify", HaarCompressed(classifier, design.haar_levels)),
        ]
    )


def make_pipeline(
    design: KernelSettings,
    classes: int = 2,
    sampling: Sampling | None = None,
    progress: Progress | None = None,
) -> Pipeline:
    """A scikit-learn pipeline from texts to labels.

    Supervised features reach the classifier out of fold, so they are like those of new texts.

    Args:
        design: The model's settings.
        classes: How many classes the labels have.
        sampling: The backend that runs the circuits. By default they are simulated exactly.
        progress: Called with a task's name, the steps done and the steps in all.
    """
    steps = [
        ("clean", Preprocessor(design.reduction == "pca")),
        ("vectors", vectorisers(design.reduction)),
    ]
    classifier = make_classifier(design, sampling, progress)
    if design.reduction == "pca":
        reduce = PCA(design.features, svd_solver="arpack", random_state=design.seed)
        return Pipeline([*steps, ("reduce", reduce), ("classify", classifier)])
    folds = StratifiedKFold(FOLDS, shuffle=True, random_state=design.seed)
    chosen = learners()[: learners_needed(design.features, classes)]
    stack = StackingClassifier(chosen, classifier, cv=folds, stack_method="decision_function")
    return Pipeline([*steps, ("classify", stack)])


def fitted_classifier(pipeline: Pipeline) -> Pipeline:
    """The part of a fitted pipeline that `make_classifier` made."""
    last = pipeline["classify"]
    return last.final_estimator_ if isinstance(last, StackingClassifier) else last


def check_texts(design: KernelSettings, texts: Sequence[str]) -> None:
    """Refuse training texts that are too few, or too poor in words, for so many features."""
    words = len(set(" ".join(Preprocessor(design.reduction == "pca").transform(texts)).split()))
    for count, what in ((words, "different words"), (len(texts), "rows")):
        if design.features >= count:
            raise OptionError(
                f"{design.features} features need more than the "
                f"{count} {what} of the training data."
            )
