"""Shrink a chunk's Bloch vector, as depolarising noise would. It cannot grow past the sphere."""

from dataclasses import replace

from qnlp_core.explain.interventions.family import Chunks, Family, scaled
from qnlp_core.explain.reading import Reading
from qnlp_core.models.head import HeadInput


class BlochScale(Family):
    name = "bloch_scale"
    title = "Shrink the arrow"
    description = "The chunk's Bloch vector is multiplied by 1 + strength."

    def apply(self, reading: Reading, chunks: Chunks, strength: float) -> HeadInput:
        return replace(
            reading.head_input, bloch=scaled(reading.head_input.bloch, chunks, 1 + strength)
        )
