"""DisCoCat ansätze. A word's parameters are shared by (label, CCG category), as in Section 3.3."""

import hashlib
import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from qnlp_core.circuits.diagram import diagram_circuit, qubit_order
from qnlp_core.circuits.diagram_simulator import Contraction, plan_contraction, simulate_contraction
from qnlp_core.circuits.gates import Circuit, Floats
from qnlp_core.circuits.tree_simulator import Indices
from qnlp_core.circuits.words import MAX_WORDS, WordCircuits
from qnlp_core.language.ccg import Constituent, derivation
from qnlp_core.language.chunks import Chunk
from qnlp_core.models.ansatz import Ansatz


@dataclass(frozen=True)
class EncodedDiagrams:
    plan: Contraction
    rows: Indices  # the distinct entries, as rows of the table; -1 where training never saw one
    initial: Floats  # their starting parameters


def initial_angles(entries: Sequence[str], count: int) -> Floats:
    """Uniform angles seeded by the entry itself, so an unseen word always gets the same ones."""
    digests = b"".join(hashlib.shake_128(entry.encode()).digest(2 * count) for entry in entries)
    return np.frombuffer(digests, dtype="<u2").reshape(-1, count) * (2 * math.pi / 2**16)


def _entry(chunk: Chunk, leaf: Constituent) -> str:
    return f"{chunk.words[leaf.word].label} {leaf.category}"


class DiagramAnsatz(Ansatz[EncodedDiagrams]):
    """Each word is a state on the qubits of its type, and the grammar contracts those states."""

    most_words = MAX_WORDS

    def __init__(self, vocabulary: Sequence[str], words: WordCircuits, **sizes: Any) -> None:
        super().__init__(vocabulary, **sizes)
        self.words = words
        # What training has added to `initial_angles`.
        self.shifts = nn.Parameter(torch.zeros(len(vocabulary), words.parameters))

    @staticmethod
    def entries(chunk: Chunk) -> list[str]:
        return [_entry(chunk, leaf) for leaf in derivation(chunk).leaves()]

    def _lookup(self, entries: Sequence[str]) -> tuple[Indices, Floats]:
        rows = np.array([self.index.get(entry, -1) for entry in entries])
        return rows, initial_angles(entries, self.words.parameters)

    def _angles(self, rows: Indices, initial: Floats) -> Tensor:
        known = self.shifts.new_tensor(rows[:, None] >= 0)
        return self.shifts.new_tensor(initial) + self.shifts[rows] * known

    def word_parameters(self, chunk: Chunk) -> Floats:
        """A row for each word, in radians and in the order of lambeq's symbols."""
        return self._angles(*self._lookup(self.entries(chunk))).detach().double().cpu().numpy()

    def encode(self, chunks: Sequence[Chunk]) -> EncodedDiagrams:
        roots, qubits = [derivation(chunk) for chunk in chunks], self.words.qubits
        places: dict[tuple[str, int], int] = {}

        def place(chunk: Chunk, leaf: Constituent) -> int:
            width = len(qubit_order(leaf.category, qubits))
            return places.setdefault((_entry(chunk, leaf), width), len(places))

        rows = [
            [place(chunk, leaf) for leaf in root.leaves()]
            for chunk, root in zip(chunks, roots, strict=True)
        ]
        entries, widths = zip(*places, strict=True)
        return EncodedDiagrams(
            plan_contraction(roots, rows, widths, qubits), *self._lookup(entries)
        )

    def forward(self, encoded: EncodedDiagrams) -> tuple[Tensor, Tensor]:
        parameters = self._angles(encoded.rows, encoded.initial)
        return simulate_contraction(encoded.plan, self.words, parameters)

    def circuit(self, chunk: Chunk) -> Circuit:
        return diagram_circuit(derivation(chunk), self.words, self.word_parameters(chunk))


class LambeqAnsatz(DiagramAnsatz):
    """Any lambeq circuit ansatz. `circuits` is its `WordCircuits`, as the bundle stores it."""

    def __init__(self, vocabulary: Sequence[str], circuits: dict[str, Any]) -> None:
        super().__init__(vocabulary, WordCircuits.model_validate(circuits), circuits=circuits)
