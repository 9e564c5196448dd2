"""QNLP Lens: financial sentiment from quantum circuits, and exactly why."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from qnlp_core.documents.document import Document
    from qnlp_core.lens import Lens

__version__ = "0.3.0"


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
    """Train a model as `qnlp train` does, and open the result.

    Args:
        source: A labelled file, or a recipe's name or file.
        output: The folder for the new bundle.
        **options: `start_from`, `epochs`, `seed`, `text_column`, `label_column`, or any field of
            a recipe, such as `ansatz`, `sizes`, `head` and `max_words`. `ansatz` may also be a
            lambeq `CircuitAnsatz`, or its class or name.
    """
    from qnlp_core.lens import Lens
    from qnlp_core.training import train as training
    from qnlp_core.training.architecture import changed, lambeq_settings
    from qnlp_core.training.recipe import Recipe, recipe_for

    if not isinstance(options.get("ansatz", ""), str):
        options |= lambeq_settings(options["ansatz"], options.get("sizes", {}))
    fields = {
        name: options.pop(name) for name in {*options} & {*Recipe.model_fields} - {"start_from"}
    }
    recipe, folder = recipe_for(source, Path(output), **options)
    return Lens(training.train(changed(recipe, fields), Path(output), folder))


def __getattr__(name: str) -> Any:
    """`LambeqParser` is imported when it is first asked for, since lambeq takes seconds."""
    if name == "LambeqParser":
        from qnlp_core.language.lambeq_parser import LambeqParser

        return LambeqParser
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
