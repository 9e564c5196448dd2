"""A DisCoCat ansatz as data: the qubits of each type, and the gates of a word of each width."""

from functools import cached_property
from typing import NamedTuple, Self

import numpy as np
from pydantic import Field, model_validator

from qnlp_core.circuits.gates import FIXED, GENERATORS, MAX_QUBITS, Floats, Gate
from qnlp_core.frozen import Frozen

MAX_WORDS = 5  # in a chunk; a longer one would keep almost no shot
_ANTISYMMETRIC = ("Ry", "CRy")  # every other gate is its own transpose


class TypeQubits(Frozen):
    """The qubits on a wire of each of lambeq's atomic types."""

    n: int = Field(default=1, ge=1)
    s: int = Field(default=1, ge=1)
    p: int = Field(default=1, ge=1)

    def of(self, atom: str) -> int:
        """For a CCG atom."""
        return {"NP": self.n, "S": self.s, "PP": self.p}[atom]

    def widths(self, words: int) -> list[int]:
        """The numbers of qubits that a word may have in a chunk of so many words."""
        wires = words + (words > 2)  # a modifier's modifier has four, and each further word one
        found = {0}
        for _ in range(wires):
            found |= {width + more for width in found for more in (self.n, self.s, self.p)}
        return sorted(found - {0})


class WordGate(NamedTuple):
    """A gate whose angle, if it has one, is `factor` times one of the word's parameters.

    With no parameter, `factor` is the angle itself. Angles are in radians.
    """

    name: str
    qubits: tuple[int, ...]
    parameter: int | None = None
    factor: float = 1.0


class Block(Frozen):
    """The gates that prepare a word. Its ancillas are its last qubits, and are post-selected."""

    gates: tuple[WordGate, ...]
    ancillas: int = Field(default=0, ge=0)

    @cached_property
    def rotations(self) -> list[WordGate]:
        return [gate for gate in self.gates if gate.name in GENERATORS]

    @cached_property
    def numbered(self) -> tuple[Gate, ...]:
        """The gates, with a slot for each rotation in turn."""
        slots = iter(range(len(self.gates)))
        return tuple(
            Gate(name, qubits, next(slots) if name in GENERATORS else None)
            for name, qubits, _, _ in self.gates
        )

    def angle_map(self, parameters: int, transposed: bool = False) -> tuple[Floats, Floats]:
        """The matrix (parameters, slots) and the constants (slots,) that give the slots' angles."""
        terms = np.zeros((parameters + 1, len(self.rotations)))
        for slot, (name, _, parameter, factor) in enumerate(self.rotations):
            sign = -1 if transposed and name in _ANTISYMMETRIC else 1
            terms[-1 if parameter is None else parameter, slot] = sign * factor
        return terms[:-1], terms[-1]


class WordCircuits(Frozen):
    """All that is needed to build and run an ansatz's circuits, with none of its code."""

    name: str
    qubits: TypeQubits = TypeQubits()
    parameters: int = Field(ge=1)  # of each word; a narrow word uses only the first
    blocks: dict[int, Block]  # by the word's number of qubits

    @model_validator(mode="after")
    def _gates_fit_their_blocks(self) -> Self:
        for width, block in self.blocks.items():
            if not 1 <= (size := width + block.ancillas) <= MAX_QUBITS:
                raise ValueError(f"a word has {size} qubits")
            for name, qubits, parameter, _ in block.gates:
                matrix = (GENERATORS | FIXED).get(name, ())
                fits = len(matrix) == 2 ** len(qubits) == 2 ** len(set(qubits) & set(range(size)))
                if not fits or not 0 <= (parameter or 0) < self.parameters:
                    raise ValueError(f"the gate {name} does not fit a word of {width} qubits")
        return self

    @cached_property
    def slots(self) -> int:
        """How many of a circuit's angles are set aside for each word."""
        return max(self.parameters, *(len(block.rotations) for block in self.blocks.values()))

    @property
    def most_words(self) -> int:
        """The longest chunk whose words all have a block."""
        sizes = range(1, MAX_WORDS + 1)
        return sum(self.blocks.keys() >= set(self.qubits.widths(words)) for words in sizes)
