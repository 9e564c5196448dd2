"""Mask a chunk from the head's attention, or from its sum where it has no attention."""

from dataclasses import replace

from qnlp_core.explain.interventions.family import Chunks, StateFamily, scaled
from qnlp_core.explain.reading import TextReading
from qnlp_core.models.head import HeadInput


class AttentionMask(StateFamily):
    name = "attention_mask"
    title = "Mask attention"
    description = "The weight that the head gives the chunk is multiplied by 1 + strength."

    def apply(self, reading: TextReading, chunks: Chunks, strength: float) -> HeadInput:
        seen = reading.chunked.head_input
        return replace(seen, present=scaled(seen.present, chunks, 1 + strength))
