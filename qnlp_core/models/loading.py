"""From a bundle to a model. `qnlp_core.loading` does it for a bundle of any family."""

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

from qnlp_core.errors import BundleError, OptionError
from qnlp_core.models.bundle import Bundle, open_bundle

if TYPE_CHECKING:
    from qnlp_core.models.chunk_model import ChunkModel

Model = TypeVar("Model")


def check_device(device: str) -> str:
    import torch

    try:
        torch.zeros(1, dtype=torch.float64, device=device)
    except (RuntimeError, AssertionError, TypeError) as error:
        raise OptionError(f"The device {device!r} is not available here. Try cpu.") from error
    return device


def build_model(family: Callable[[Bundle, str], Model], bundle: Bundle, device: str) -> Model:
    """Check the bundle's files and make its model. Any failure becomes one clear error."""
    bundle.check()
    check_device(device)
    try:
        return family(bundle, device)
    except BundleError:
        raise
    except Exception as error:  # each library that reads a file has errors of its own
        cause = " ".join(str(error).split())[:200]
        raise BundleError(
            f"The files of {bundle.folder} do not make a model ({cause}). It is damaged, or from "
            "another release. If its parser is the cause, see qnlp export-model --help."
        ) from error


def no_chunks(name: str) -> OptionError:
    return OptionError(
        f"{name} puts a whole text in one circuit, and this needs a model with a circuit for each "
        "chunk, such as open."
    )


def load_chunk_model(model: str | Path, device: str = "cpu") -> "ChunkModel":
    """A model with a circuit for each chunk, by its name or folder. Any other is refused."""
    from qnlp_core.models.chunk_model import FAMILY, ChunkModel

    bundle = open_bundle(model)
    if bundle.manifest.family != FAMILY:
        raise no_chunks(bundle.card.name)
    return build_model(ChunkModel, bundle, device)
