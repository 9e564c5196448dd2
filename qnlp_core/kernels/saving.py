"""From a fitted pipeline to a bundle."""

from pathlib import Path

import numpy as np
from safetensors.numpy import save
from sklearn.ensemble import StackingClassifier
from sklearn.pipeline import Pipeline

from qnlp_core.circuits.gates import Floats
from qnlp_core.kernels.decider import Decider
from qnlp_core.kernels.design import KernelSettings
from qnlp_core.kernels.model import FAMILY, StoredKernel
from qnlp_core.kernels.pipeline import fitted_classifier
from qnlp_core.kernels.text import stop_words
from qnlp_core.models.bundle import SETTINGS, WEIGHTS, writing_bundle
from qnlp_core.models.card import Card


def _reduction(pipeline: Pipeline) -> tuple[Floats, Floats]:
    """The slope and offset that turn a text's vector into its features."""
    if isinstance(stack := pipeline["classify"], StackingClassifier):
        slopes = [np.atleast_2d(learner.coef_) for learner in stack.estimators_]
        offsets = [np.atleast_1d(learner.intercept_) for learner in stack.estimators_]
        return np.concatenate(slopes).T, np.concatenate(offsets)
    pca = pipeline["reduce"]
    return pca.components_.T, -np.ravel(pca.mean_) @ pca.components_.T


def save_kernel_model(
    folder: Path, pipeline: Pipeline, design: KernelSettings, labels: list[str], card: Card
) -> None:
    """Write a fitted pipeline as a bundle. `labels` are those of the training rows."""
    views, final = pipeline["vectors"].transformer_list, fitted_classifier(pipeline)
    (slope, offset), scaler = _reduction(pipeline), final["angles"]
    arrays = {
        "projection": (slope * scaler.scale_).astype(np.float32),
        "offset": offset * scaler.scale_ + scaler.offset_,
        **{
            f"idf {name}": view.idf_.astype(np.float32)
            for name, view in views
            if hasattr(view, "idf_")
        },
        **Decider.of(design, final["classify"], labels).arrays,
    }
    if scaler.saturate:
        arrays["saturation"] = np.array([scaler.centre, scaler.bandwidth])
    settings = StoredKernel(
        design=design,
        vocabularies=[list(view.get_feature_names_out()) for _, view in views],
        stop_words=sorted(stop_words()) if pipeline["clean"].drop_stop_words else [],
    )
    with writing_bundle(folder, FAMILY, sorted(set(labels)), card) as draft:
        (draft / WEIGHTS).write_bytes(save({n: np.ascontiguousarray(a) for n, a in arrays.items()}))
        (draft / SETTINGS).write_text(settings.model_dump_json(), "utf-8")
