"""What all visitors share: the models, which never change once loaded. No text is kept here."""

from functools import lru_cache
from threading import Lock
from typing import TYPE_CHECKING

import qnlp_core
from qnlp_core.models.bundle import open_bundle

if TYPE_CHECKING:
    from qnlp_core.lens import Lens

_LOADING = Lock()


@lru_cache(maxsize=8)
def _load(name: str, sha256: str) -> "Lens":
    import torch

    torch.set_num_threads(1)  # the tensors are tiny, and visitors have threads of their own
    return qnlp_core.load(name)


def lens_for(name: str) -> "Lens":
    """A model, cached by its hash too, so that a retrained bundle is loaded again."""
    with _LOADING:
        return _load(name, open_bundle(name).manifest.sha256)
