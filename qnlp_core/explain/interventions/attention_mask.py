"""Mask a chunk from the head's attention, or from its sum where it has no attention."""

from dataclasses import replace

from qnlp_core.explain.interventions.family import Chunks, Family, scaled
from qnlp_core.explain.reading import Reading
from qnlp_core.models.head import HeadInput


class AttentionMask(Family):
    name = "attention_mask"
    title = "Mask attention"
    description = "The weight that the head gives the chunk is multiplied by 1 + strength."

    def apply(self, reading: Reading, chunks: Chunks, strength: float) -> HeadInput:
        present = scaled(reading.head_input.present, chunks, 1 + strength)
        return replace(reading.head_input, present=present)
