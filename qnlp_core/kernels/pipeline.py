"""The whole pipeline from a few settings. Everything in it is fitted on the training rows only."""

from collections import Counter
from collections.abc import Sequence

from sklearn.base import BaseEstimator
from sklearn.decomposition import PCA
from sklearn.ensemble import StackingClassifier
from sklearn.model_selection import StratifiedKFold
from sklearn.pipeline import Pipeline
from sklearn.svm import SVC

from qnlp_core.backends.options import Sampling
from qnlp_core.circuits.gates import MAX_QUBITS
from qnlp_core.errors import OptionError
from qnlp_core.kernels.angles import KERNEL_CENTRE, VQC_CENTRE, AngleScaler
from qnlp_core.kernels.design import KernelSettings
from qnlp_core.kernels.haar import HaarCompressed
from qnlp_core.kernels.qsvc import QSVC
from qnlp_core.kernels.reduction import learners, vectorisers
from qnlp_core.kernels.text import Preprocessor
from qnlp_core.kernels.vqc import VQC
from qnlp_core.progress import Progress

FOLDS = 5


def make_classifier(
    design: KernelSettings, sampling: Sampling | None = None, progress: Progress | None = None
) -> Pipeline:
    """All that comes after the reduction."""
    classifier: BaseEstimator = SVC(C=design.C)
    if design.classifier == "qsvc":
        classifier = QSVC(design.C, design.entanglement, design.reps, sampling, progress)
    elif design.classifier == "vqc":
        classifier = VQC(
            design.entanglement,
            design.reps,
            random_state=design.seed,
            sampling=sampling,
            progress=progress,
        )
    centre = VQC_CENTRE if design.classifier == "vqc" else KERNEL_CENTRE
    return Pipeline(
        [
            ("angles", AngleScaler(design.bandwidth, centre)),
            ("classify", HaarCompressed(classifier, design.haar_levels)),
        ]
    )


def make_pipeline(
    design: KernelSettings,
    classes: int = 2,
    sampling: Sampling | None = None,
    progress: Progress | None = None,
) -> Pipeline:
    """Texts in, labels out. Supervised features reach the classifier out of fold."""
    steps = [
        ("clean", Preprocessor(design.reduction == "pca")),
        ("vectors", vectorisers(design.reduction)),
    ]
    classifier = make_classifier(design, sampling, progress)
    if design.reduction == "pca":
        reduce = PCA(design.features, svd_solver="arpack", random_state=design.seed)
        return Pipeline([*steps, ("reduce", reduce), ("classify", classifier)])
    each, most = 1 if classes == 2 else classes, len(learners())
    if design.features % each or design.features > each * most:
        allowed = ", ".join(str(n * each) for n in range(1, most + 1) if n * each <= MAX_QUBITS)
        raise OptionError(
            f"With {classes} classes, supervised features must number one of: {allowed}."
        )
    folds = StratifiedKFold(FOLDS, shuffle=True, random_state=design.seed)
    chosen = learners()[: design.features // each]
    return Pipeline(
        [
            *steps,
            (
                "classify",
                StackingClassifier(chosen, classifier, cv=folds, stack_method="decision_function"),
            ),
        ]
    )


def check_data(
    design: KernelSettings, texts: Sequence[str], labels: Sequence[str], sampling: Sampling
) -> None:
    """Refuse at once what would otherwise fail late, or in scikit-learn's words."""
    sizes = Counter(labels)
    if len(sizes) < 2:
        raise OptionError(f"Training needs two classes or more, and these rows have {len(sizes)}.")
    design.check_size(len(texts), sampling)
    words = len(set(" ".join(Preprocessor(design.reduction == "pca").transform(texts)).split()))
    for count, what in ((words, "different words"), (len(texts), "rows")):
        if design.features >= count:
            raise OptionError(
                f"{design.features} features need more than the "
                f"{count} {what} of the training data."
            )
    if design.reduction == "supervised" and min(sizes.values()) < FOLDS:
        raise OptionError(f"Supervised features need {FOLDS} training rows in each class.")
