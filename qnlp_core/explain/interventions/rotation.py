"""Turn a chunk's Bloch vector, or the direction in which the head reads all of them."""

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from qnlp_core.circuits.gates import Floats
from qnlp_core.explain.interventions.family import Chunks, StateFamily
from qnlp_core.explain.reading import TextReading
from qnlp_core.models.head import HeadInput


def about_y(half_turns: float) -> Floats:
    """The matrix that turns a Bloch vector about the y axis."""
    cos, sin = math.cos(math.pi * half_turns), math.sin(math.pi * half_turns)
    return np.array([[cos, 0, sin], [0, 1, 0], [-sin, 0, cos]])


class BlochRotation(StateFamily):
    name = "bloch_rotation"
    title = "Turn the arrow"
    description = "The chunk's Bloch vector turns about the y axis, by strength x 180°."
    strengths = (-1, -0.5, -0.25, 0, 0.25, 0.5, 1)
    directed = False

    def apply(self, reading: TextReading, chunks: Chunks, strength: float) -> HeadInput:
        seen = reading.chunked.head_input
        bloch = seen.bloch.clone()
        bloch[:, list(chunks)] = bloch[:, list(chunks)] @ bloch.new_tensor(about_y(strength).T)
        return replace(seen, bloch=bloch)


class ReadoutRotation(BlochRotation):
    name = "readout_rotation"
    title = "Turn the readout"
    description = "The head's readout turns about the y axis: the same as every arrow turning back."

    def chunks(self, reading: TextReading) -> Sequence[int]:
        return super().chunks(reading)[:1]  # one case for the whole sentence

    def touched(self, reading: TextReading, chunks: Chunks) -> Chunks:
        return tuple(range(len(reading.sentence.chunks)))

    def text_of(self, reading: TextReading, chunks: Chunks) -> str:
        return "every chunk"

    def apply(self, reading: TextReading, chunks: Chunks, strength: float) -> HeadInput:
        return super().apply(reading, self.touched(reading, chunks), -strength)
