"""The families of models. Each is imported only when a bundle of it is loaded."""

import warnings
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING

from qnlp_core.errors import BundleError, ModelWarning
from qnlp_core.models.bundle import Bundle, open_bundle
from qnlp_core.models.loading import build_model

if TYPE_CHECKING:
    from qnlp_core.models.classifier import Classifier


def _chunks(bundle: Bundle, device: str) -> "Classifier":
    from qnlp_core.models.chunk_model import ChunkModel

    return ChunkModel(bundle, device)


def _kernel(bundle: Bundle, device: str) -> "Classifier":
    from qnlp_core.kernels.model import KernelModel

    return KernelModel(bundle, device)


MODEL_FAMILIES: dict[str, Callable[[Bundle, str], "Classifier"]] = {
    "chunks": _chunks,
    "kernel": _kernel,
}


def load_model(model: str | Path | Bundle, device: str = "cpu") -> "Classifier":
    """A model of any family, from a shipped name, a folder or an open bundle."""
    bundle = model if isinstance(model, Bundle) else open_bundle(model)
    if bundle.manifest.family not in MODEL_FAMILIES:
        raise BundleError(f"{bundle.folder} is of an unknown family. Upgrade QNLP Lens.")
    loaded = build_model(MODEL_FAMILIES[bundle.manifest.family], bundle, device)
    if loaded.warning:
        warnings.warn(loaded.warning, ModelWarning, stacklevel=3)
    return loaded
