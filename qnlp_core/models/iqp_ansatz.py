"""The angles of the paper's IQP ansatz, shared by (label, CCG category) as in its Section 3.3."""

import hashlib
import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor, nn

from qnlp_core.circuits.gates import Circuit, Floats
from qnlp_core.circuits.iqp import ANGLES, iqp_shape
from qnlp_core.circuits.iqp_simulator import Contraction, plan_contraction, simulate_contraction
from qnlp_core.circuits.tree_simulator import Indices
from qnlp_core.language.ccg import Phrase, derivation, wires
from qnlp_core.language.chunks import Chunk
from qnlp_core.models.ansatz import Ansatz


@dataclass(frozen=True)
class EncodedDiagrams:
    plan: Contraction
    rows: Indices  # the distinct entries, as rows of the table; -1 where training never saw one
    initial: Floats  # their starting angles


def initial_angles(entries: Sequence[str]) -> Floats:
    """Uniform angles seeded by the entry itself, so an unseen word always gets the same ones."""
    digests = b"".join(hashlib.shake_128(entry.encode()).digest(2 * ANGLES) for entry in entries)
    return np.frombuffer(digests, dtype="<u2").reshape(-1, ANGLES) * (2 * math.pi / 2**16)


def _entries(chunk: Chunk, root: Phrase) -> dict[int, tuple[str, int]]:
    """For each word, its entry and its number of wires."""
    return {
        leaf.word: (f"{chunk.words[leaf.word].label} {leaf.category}", wires(leaf.category))
        for leaf in root.leaves()
    }


class IqpAnsatz(Ansatz[EncodedDiagrams]):
    most_words = 5  # a longer chunk would keep almost no shot

    def __init__(self, vocabulary: Sequence[str]) -> None:
        super().__init__(vocabulary)
        self.shifts = nn.Parameter(torch.zeros(len(vocabulary), ANGLES))  # from `initial_angles`

    @staticmethod
    def entries(chunk: Chunk) -> list[str]:
        return [entry for entry, _ in _entries(chunk, derivation(chunk)).values()]

    def _lookup(self, entries: Sequence[str]) -> tuple[Indices, Floats]:
        return np.array([self.index.get(entry, -1) for entry in entries]), initial_angles(entries)

    def _angles(self, rows: Indices, initial: Floats) -> Tensor:
        return self.shifts.new_tensor(initial) + self.shifts[rows] * self.shifts.new_tensor(
            rows[:, None] >= 0
        )

    def encode(self, chunks: Sequence[Chunk]) -> EncodedDiagrams:
        roots = [derivation(chunk) for chunk in chunks]
        places: dict[tuple[str, int], int] = {}
        words = [
            [places.setdefault(entry, len(places)) for entry in _entries(chunk, root).values()]
            for chunk, root in zip(chunks, roots, strict=True)
        ]
        entries, widths = zip(*places, strict=True)
        return EncodedDiagrams(plan_contraction(roots, words, widths), *self._lookup(entries))

    def forward(self, encoded: EncodedDiagrams) -> tuple[Tensor, Tensor]:
        return simulate_contraction(encoded.plan, self._angles(encoded.rows, encoded.initial))

    def circuit(self, chunk: Chunk) -> Circuit:
        angles = self._angles(*self._lookup(self.entries(chunk))).ravel()
        return Circuit(iqp_shape(derivation(chunk)), angles.detach().double().cpu().numpy())
