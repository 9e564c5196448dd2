"""Close the gate through which a chunk's CCG type reaches the head."""

from collections.abc import Sequence
from dataclasses import replace

from qnlp_core.explain.interventions.family import Chunks, Family, scaled
from qnlp_core.explain.reading import Reading
from qnlp_core.models.head import HeadInput


class TypeGate(Family):
    name = "type_gate"
    title = "Close the type gate"
    description = (
        "The chunk's type gate is multiplied by 1 + strength. Only a Transformer head has one."
    )

    def chunks(self, reading: Reading) -> Sequence[int]:
        return super().chunks(reading) if reading.model.head.has_type_gate else []

    def apply(self, reading: Reading, chunks: Chunks, strength: float) -> HeadInput:
        return replace(
            reading.head_input, gate=scaled(reading.head_input.gate, chunks, 1 + strength)
        )
