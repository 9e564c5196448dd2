"""A chunk's string diagram, as lambeq draws it."""

import io
from threading import Lock

from qnlp_core.language.chunks import Chunk

_PYPLOT = Lock()  # lambeq draws on pyplot's one current figure
_LEGIBLE_WIRES = 3  # all words are drawn equally wide, so the names of more wires would collide


def diagram_picture(chunk: Chunk, kind: str = "png") -> bytes:
    """The diagram as a file of this kind: "png" or "svg"."""
    import matplotlib

    with _PYPLOT, matplotlib.rc_context({"savefig.format": kind}):
        matplotlib.use("Agg")
        from qnlp_core.language.diagram import diagram

        picture, drawn = io.BytesIO(), diagram(chunk)
        drawn.draw(
            path=picture,
            figsize=(max(4, 1.5 * len(chunk.words)), 2.6),
            aspect="auto",
            fontsize=11,
            fontsize_types=9,
            draw_type_labels=max(len(box.cod) for box in drawn.boxes) <= _LEGIBLE_WIRES,
            show=False,
        )
    return picture.getvalue()
