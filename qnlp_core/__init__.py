"""QNLP Lens: financial sentiment from quantum circuits, and exactly why."""

from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from qnlp_core.kernels.model import KernelModel
    from qnlp_core.lens import Lens


def load(model: str | Path = "default", device: str = "cpu") -> "Lens | KernelModel":
    """A shipped model by its name, or any bundle by its folder."""
    # Imported here, so that importing the package, and `qnlp --help`, stay instant.
    from qnlp_core.lens import open_lens

    return open_lens(model, device)
