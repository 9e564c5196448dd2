"""From a fitted pipeline to a bundle. Every step before the circuit folds into one affine map."""

from itertools import combinations
from pathlib import Path

import numpy as np
from safetensors.numpy import save
from sklearn.ensemble import StackingClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import Pipeline
from sklearn.svm import SVC

from qnlp_core.circuits.gates import Floats
from qnlp_core.kernels.design import KernelSettings
from qnlp_core.kernels.model import FAMILY, Decider, StoredKernel
from qnlp_core.kernels.text import stop_words
from qnlp_core.models.bundle import SETTINGS, WEIGHTS, writing_bundle
from qnlp_core.models.card import Card


def _pair_weights(svm: SVC) -> Floats:
    """Each support vector's weight in each one-against-one score, shape (vectors, pairs)."""
    owners = np.repeat(np.arange(len(svm.classes_)), svm.n_support_)
    columns = [
        svm.dual_coef_[j - 1] * (owners == i) + svm.dual_coef_[i] * (owners == j)
        for i, j in combinations(range(len(svm.classes_)), 2)
    ]
    return np.stack(columns, axis=1)


def _svm_arrays(
    design: KernelSettings, fitted: SVC, angles: Floats, labels: list[str]
) -> dict[str, Floats]:
    """An SVM has no probabilities, so a logistic regression on its scores supplies them (Platt)."""
    svm = getattr(fitted, "svm_", fitted)
    arrays = {"support": fitted.support_vectors_, "gamma": np.array([float(svm._gamma)])}
    weights, decider = _pair_weights(svm), Decider(design, len(svm.classes_), arrays)
    blocks = np.array_split(angles, len(angles) // 2000 + 1)
    scores = np.concatenate(
        [decider.similarity(block, arrays["support"]) @ weights for block in blocks]
    )
    platt = LogisticRegression().fit(scores, labels)
    slope, bias = platt.coef_, platt.intercept_
    if len(slope) == 1:
        slope, bias = np.concatenate([-slope, slope]) / 2, np.concatenate([-bias, bias]) / 2
    return arrays | {"dual": weights @ slope.T, "bias": bias}


def save_kernel_model(
    folder: Path,
    pipeline: Pipeline,
    design: KernelSettings,
    labels: list[str],
    card: Card,
) -> None:
    """`labels` are those of the training rows."""
    views, final = pipeline["vectors"].transformer_list, pipeline["classify"]
    if isinstance(final, StackingClassifier):
        slope = np.concatenate([np.atleast_2d(learner.coef_) for learner in final.estimators_]).T
        offset = np.concatenate(
            [np.atleast_1d(learner.intercept_) for learner in final.estimators_]
        )
        final = final.final_estimator_
    else:
        pca = pipeline["reduce"]
        slope, offset = pca.components_.T, -np.ravel(pca.mean_) @ pca.components_.T
    scaler, fitted = final["angles"], final["classify"].estimator_
    arrays = {
        "projection": (slope * scaler.scale_).astype(np.float32),
        "offset": offset * scaler.scale_ + scaler.offset_,
        **{
            f"idf {name}": view.idf_.astype(np.float32)
            for name, view in views
            if hasattr(view, "idf_")
        },
    }
    if design.classifier == "vqc":
        arrays["weights"] = fitted.weights_
    else:
        # Supervised features reached it out of fold, so its rows are like those of new texts.
        arrays |= _svm_arrays(design, fitted, final["classify"].rows_, labels)
    settings = StoredKernel(
        design=design,
        vocabularies=[list(view.get_feature_names_out()) for _, view in views],
        stop_words=sorted(stop_words()) if pipeline["clean"].drop_stop_words else [],
    )
    with writing_bundle(folder, FAMILY, sorted(set(labels)), card) as draft:
        (draft / WEIGHTS).write_bytes(save({n: np.ascontiguousarray(a) for n, a in arrays.items()}))
        (draft / SETTINGS).write_text(settings.model_dump_json(), "utf-8")
