"""QNLP Lens: financial sentiment from quantum circuits, and exactly why."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from qnlp_core.documents.document import Document
    from qnlp_core.lens import Lens

__version__ = "0.2.0"


def load(model: str | Path = "default", device: str = "cpu") -> "Lens":
    """Open a model of any family.

    Args:
        model: A shipped model's name, or a bundle's folder.
        device: The torch device, such as "cpu" or "cuda".
    """
    # Imported here, so that importing the package, and `qnlp --help`, stay instant.
    from qnlp_core.lens import Lens
    from qnlp_core.loading import load_model

    return Lens(load_model(model, device))


def read_document(path: str | Path, encoding: str | None = None) -> "Document":
    """Read a PDF, Word, HTML or text file into sentences, each with its page and offsets.

    Args:
        path: The file.
        encoding: That of a text or HTML file, if it is not UTF-8, UTF-16 or Windows-1252.
    """
    from qnlp_core.documents import reading

    return reading.read_document(path, encoding=encoding)


def train(source: str | Path, output: str | Path, **options: Any) -> "Lens":
    """Train on a labelled file or by a recipe, as `qnlp train` does, and open the result.

    `options` are `start_from`, `epochs`, `seed`, `text_column` and `label_column`.
    """
    from qnlp_core.lens import Lens
    from qnlp_core.training import train as training
    from qnlp_core.training.recipe import recipe_for

    recipe, folder = recipe_for(source, Path(output), **options)
    return Lens(training.train(recipe, Path(output), folder))
