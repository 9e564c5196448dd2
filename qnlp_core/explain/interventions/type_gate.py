"""Close the gate through which a chunk's CCG type reaches the head."""

from collections.abc import Sequence
from dataclasses import replace

from qnlp_core.explain.interventions.family import Chunks, StateFamily, scaled
from qnlp_core.explain.reading import TextReading
from qnlp_core.models.head import HeadInput


class TypeGate(StateFamily):
    name = "type_gate"
    title = "Close the type gate"
    description = (
        "The chunk's type gate is multiplied by 1 + strength. Only a Transformer head has one."
    )

    def chunks(self, reading: TextReading) -> Sequence[int]:
        chunks = super().chunks(reading)
        return chunks if chunks and reading.chunked.model.head.has_type_gate else []

    def apply(self, reading: TextReading, chunks: Chunks, strength: float) -> HeadInput:
        seen = reading.chunked.head_input
        return replace(seen, gate=scaled(seen.gate, chunks, 1 + strength))
