"""Turn a chunk's Bloch vector, or the direction in which the head reads all of them."""

import math
from collections.abc import Sequence
from dataclasses import replace

from qnlp_core.explain.interventions.family import Chunks, Family
from qnlp_core.explain.reading import Reading
from qnlp_core.models.head import HeadInput


class BlochRotation(Family):
    name = "bloch_rotation"
    title = "Turn the arrow"
    description = "The chunk's Bloch vector turns about the y axis, by strength x 180°."
    strengths = (-1, -0.5, -0.25, 0, 0.25, 0.5, 1)
    directed = False

    def apply(self, reading: Reading, chunks: Chunks, strength: float) -> HeadInput:
        cos, sin = math.cos(math.pi * strength), math.sin(math.pi * strength)
        bloch = reading.head_input.bloch.clone()
        turn = bloch.new_tensor([[cos, 0, sin], [0, 1, 0], [-sin, 0, cos]])
        bloch[:, list(chunks)] = bloch[:, list(chunks)] @ turn.T
        return replace(reading.head_input, bloch=bloch)


class ReadoutRotation(BlochRotation):
    name = "readout_rotation"
    title = "Turn the readout"
    description = "The head's readout turns about the y axis: the same as every arrow turning back."

    def chunks(self, reading: Reading) -> Sequence[int]:
        return [0]  # one case for the whole sentence

    def apply(self, reading: Reading, chunks: Chunks, strength: float) -> HeadInput:
        return super().apply(reading, tuple(range(len(reading.bloch))), -strength)
