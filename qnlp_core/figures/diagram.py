"""A chunk's string diagram, as lambeq draws it."""

import io
from threading import Lock

from qnlp_core.language.chunks import Chunk

_PYPLOT = Lock()  # lambeq draws on pyplot's one current figure


def diagram_png(chunk: Chunk) -> bytes:
    import matplotlib

    with _PYPLOT:
        matplotlib.use("Agg")
        from qnlp_core.language.diagram import diagram

        picture, drawn = io.BytesIO(), diagram(chunk)
        per_word = max(1.5, 0.42 * max(len(box.cod) for box in drawn.boxes))
        size = max(8, per_word * len(chunk.words)), 3
        drawn.draw(path=picture, figsize=size, fontsize=10, fontsize_types=7, show=False)
    return picture.getvalue()
