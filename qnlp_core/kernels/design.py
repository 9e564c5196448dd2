"""A kernel model's settings. This loads no torch, so that a refusal is quick."""

from typing import Literal

from pydantic import Field

from qnlp_core.circuits.gates import MAX_QUBITS
from qnlp_core.frozen import Frozen

MAX_LEVELS = 5
KERNEL_BANDWIDTH, VQC_BANDWIDTH = 0.1, 0.3
CLASSIFIERS = {"qsvc": "Quantum SVM", "vqc": "VQC", "svm": "Classical RBF SVM"}
REDUCTIONS = {"supervised": "supervised", "pca": "PCA"}


class KernelSettings(Frozen):
    """All that decides a kernel model, apart from its data.

    Args:
        reduction: How a text becomes features: the scores of linear classifiers ("supervised"),
            or the principal components of its word counts ("pca").
        features: How many. Each has a qubit.
        haar_levels: How many times the training rows are halved by averaging.
        entanglement: Which qubits the feature map joins: neighbours ("linear") or all ("full").
        reps: How often the feature map is repeated.
        classifier: An SVM on the quantum kernel ("qsvc"), a variational circuit ("vqc"), or an
            SVM on a classical RBF kernel ("svm"), which has no circuit.
        bandwidth: How far, in radians, a feature can move its angle.
        C: The SVM's penalty on errors.
        seed: For the folds, PCA and the VQC's start.
    """

    reduction: Literal["pca", "supervised"] = "supervised"
    features: int = Field(default=3, ge=1, le=MAX_QUBITS)
    haar_levels: int = Field(default=0, ge=0, le=MAX_LEVELS)
    entanglement: Literal["linear", "full"] = "linear"
    reps: int = Field(default=2, ge=1, le=6)
    classifier: Literal["qsvc", "vqc", "svm"] = "qsvc"
    bandwidth: float = Field(
        default_factory=lambda others: (
            VQC_BANDWIDTH if others.get("classifier") == "vqc" else KERNEL_BANDWIDTH
        ),
        gt=0,
        le=10,
    )
    C: float = Field(default=1.0, gt=0, le=1000)
    seed: int = Field(default=0, ge=0, lt=2**32)

    @property
    def has_circuit(self) -> bool:
        return self.classifier != "svm"

    def describe(self) -> str:
        """The settings that apply to its classifier, in words.

        >>> KernelSettings(classifier="svm", haar_levels=1).describe()
        'Classical RBF SVM, 3 supervised features, Haar level 1'
        """
        features = f"{self.features} {REDUCTIONS[self.reduction]} feature"
        parts = [CLASSIFIERS[self.classifier], features + "s" * (self.features > 1)]
        if self.has_circuit:
            parts += [f"{self.entanglement} entanglement", f"bandwidth {self.bandwidth:g}"]
        if self.haar_levels:
            parts.append(f"Haar level {self.haar_levels}")
        return ", ".join(parts)


Design = KernelSettings  # its name in the manual of 0.1.0
