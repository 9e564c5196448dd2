"""Shrink a chunk's Bloch vector, as depolarising noise would. It cannot grow past the sphere."""

from dataclasses import replace

from qnlp_core.explain.interventions.family import Chunks, Family, scaled
from qnlp_core.explain.reading import Reading
from qnlp_core.models.head import Evidence


class BlochScale(Family):
    name = "bloch_scale"
    title = "Shrink the arrow"
    description = "The chunk's Bloch vector is multiplied by 1 + strength."

    def apply(self, reading: Reading, chunks: Chunks, strength: float) -> Evidence:
        return replace(reading.evidence, bloch=scaled(reading.evidence.bloch, chunks, 1 + strength))
