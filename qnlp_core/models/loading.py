"""From a name or folder to a model of the right family."""

from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING

from qnlp_core.errors import BundleError, OptionError
from qnlp_core.models.bundle import open_bundle

if TYPE_CHECKING:
    from qnlp_core.models.chunk_model import ChunkModel
    from qnlp_core.models.classifier import Classifier

# By name, so that only the family in use pays for its imports.
MODEL_CLASSES = {
    "chunks": ("qnlp_core.models.chunk_model", "ChunkModel"),
    "kernel": ("qnlp_core.kernels.model", "KernelModel"),
}


def check_device(device: str) -> str:
    import torch

    try:
        torch.zeros(1, dtype=torch.float64, device=device)
    except (RuntimeError, AssertionError, TypeError) as error:
        raise OptionError(f"The device {device!r} is not available here. Try cpu.") from error
    return device


def load_model(model: str | Path, device: str = "cpu") -> "Classifier":
    bundle = open_bundle(model)
    bundle.check()
    if bundle.manifest.family not in MODEL_CLASSES:
        raise BundleError(f"{bundle.folder} is of an unknown family. Upgrade QNLP Lens.")
    module, name = MODEL_CLASSES[bundle.manifest.family]
    family, device = getattr(import_module(module), name), check_device(device)
    try:
        return family(bundle, device)
    except BundleError:
        raise
    except Exception as error:  # each library that reads a file has errors of its own
        cause = " ".join(str(error).split())[:200]
        raise BundleError(
            f"The files of {bundle.folder} do not make a model ({cause}). "
            "It is damaged, or from a newer release."
        ) from error


def load_chunk_model(model: str | Path, device: str = "cpu") -> "ChunkModel":
    from qnlp_core.models.chunk_model import ChunkModel

    loaded = load_model(model, device)
    if not isinstance(loaded, ChunkModel):
        raise OptionError(f"{loaded.name} is a kernel model, and this needs a model with chunks.")
    return loaded
