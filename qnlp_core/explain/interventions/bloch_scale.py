"""Shrink a chunk's Bloch vector, as depolarising noise would. It cannot grow past the sphere."""

from dataclasses import replace

from qnlp_core.explain.interventions.family import Chunks, StateFamily, scaled
from qnlp_core.explain.reading import TextReading
from qnlp_core.models.head import HeadInput


class BlochScale(StateFamily):
    name = "bloch_scale"
    title = "Shrink the arrow"
    description = "The chunk's Bloch vector is multiplied by 1 + strength."

    def apply(self, reading: TextReading, chunks: Chunks, strength: float) -> HeadInput:
        seen = reading.chunked.head_input
        return replace(seen, bloch=scaled(seen.bloch, chunks, 1 + strength))
