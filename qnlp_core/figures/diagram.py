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
        wires = sum(len(box.cod) for box in drawn.boxes)
        size = max(5, 1.3 * len(chunk.words), 0.4 * wires), 3
        drawn.draw(path=picture, figsize=size, fontsize=11, show=False)
    return picture.getvalue()
