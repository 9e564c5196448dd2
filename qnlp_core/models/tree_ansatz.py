"""The angles of the tree ansatz."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor, nn

from qnlp_core.circuits.gates import Circuit
from qnlp_core.circuits.tree import STEP_GATES, WORD_GATES, tree_shape
from qnlp_core.circuits.tree_simulator import (
    Forest,
    Indices,
    TreeTrace,
    climb,
    flatten_trees,
    run_step,
    runs,
    word_states,
)
from qnlp_core.language.chunks import LOOSE, Chunk
from qnlp_core.language.tokens import NAME
from qnlp_core.models.ansatz import Ansatz

# The order is part of the bundle format. Any other relation counts as the first.
RELATIONS = f"""{LOOSE} acl acomp advcl advmod agent amod appos attr aux auxpass case cc ccomp
clause compound conj dative det dobj mark neg nmod npadvmod nsubj nsubjpass nummod oprd pcomp pobj
poss prep prt quantmod relcl xcomp""".split()
ENTANGLES = [len(gate.qubits) == 2 for gate in STEP_GATES]
_RELATION_INDEX = {relation: at for at, relation in enumerate(RELATIONS)}


@dataclass(frozen=True)
class EncodedTrees:
    forest: Forest
    rows: Indices  # the distinct words, as rows of the table
    words: Indices  # each word, as a place in `rows`
    relations: Indices  # by step, with its side


class TreeAnsatz(Ansatz[EncodedTrees]):
    """A word's row of the table sets its preparation. A step's angles depend on its two words and
    their relation, and on nothing else: all wider context arrives through the qubits.
    """

    has_table = True
    table: nn.Module

    def __init__(
        self,
        vocabulary: Sequence[str],
        code: int = 64,
        hidden: int = 128,
        dead_zone_percent: int = 0,
        **sizes: int,
    ) -> None:
        """`code` is the width of the table, and `hidden` of the network that sets a step.

        An entangling angle is shrunk by `dead_zone_percent` hundredths of a radian. A small one is
        then exactly zero, and its gate need not be run or paid for.
        """
        super().__init__(
            vocabulary, code=code, hidden=hidden, dead_zone_percent=dead_zone_percent, **sizes
        )
        self.table = nn.Embedding(len(vocabulary), code)
        self.prepare = nn.Linear(code, len(WORD_GATES))
        self.as_head = nn.Linear(code, hidden, bias=False)
        self.as_dependent = nn.Linear(code, hidden, bias=False)
        self.relation = nn.Embedding(2 * len(RELATIONS), hidden)
        self.step = nn.Linear(hidden, len(STEP_GATES))
        with torch.no_grad():
            # Words start on the equator, and steps near a partial swap, so that from the first
            # update every word reaches the root.
            self.prepare.bias.copy_(torch.tensor([math.pi / 2, 0]))
            self.relation.weight.mul_(0.3)
            self.step.weight.mul_(0.3)
            self.step.bias.copy_(torch.tensor([0.6 * (len(g.qubits) - 1) for g in STEP_GATES]))

    @staticmethod
    def entries(chunk: Chunk) -> list[str]:
        return [word.key for word in chunk.words]

    def encode(self, chunks: Sequence[Chunk]) -> EncodedTrees:
        find, unknown = self.index.get, self.index[NAME]
        keys = [find(word.key, unknown) for chunk in chunks for word in chunk.words]
        rows, words = np.unique(keys, return_inverse=True)
        relations = [
            2 * _RELATION_INDEX.get(relation, 0) + (head < dependent)
            for chunk in chunks
            for head, dependent, relation in chunk.steps
        ]
        return EncodedTrees(flatten_trees(chunks), rows, words, np.array(relations, dtype=np.int64))

    def picker(self, chunks: Sequence[Chunk]) -> Callable[[Indices], EncodedTrees]:
        """All are encoded once, and a batch is cut out of the arrays."""
        whole, all_sizes = self.encode(chunks), np.array([len(chunk.words) for chunk in chunks])
        forest, all_starts = whole.forest, all_sizes.cumsum() - all_sizes

        def pick(places: Indices) -> EncodedTrees:
            starts, sizes = all_starts[places], all_sizes[places]
            steps = runs(starts - places, sizes - 1)  # a chunk has one step fewer than words
            shifts = sizes.cumsum() - sizes - starts
            by_step = shifts.repeat(sizes - 1)
            picked = Forest(
                forest.heads[steps] + by_step,
                forest.dependents[steps] + by_step,
                forest.levels[steps],
                forest.roots[places] + shifts,
            )
            keys = whole.rows[whole.words[runs(starts, sizes)]]
            rows, words = np.unique(keys, return_inverse=True)
            return EncodedTrees(picked, rows, words, whole.relations[steps])

        return pick

    def _at(self, indices: Indices) -> Tensor:
        return torch.from_numpy(indices).to(self.step.weight.device)

    def _angles(self, encoded: EncodedTrees) -> tuple[Tensor, Tensor]:
        """The angles by distinct word, and by step."""
        codes = self.table(self._at(encoded.rows))
        angles = self._step_angles(encoded, codes)
        if zone := self.sizes["dead_zone_percent"] / 100:
            angles = angles - angles.clamp(-zone, zone) * angles.new_tensor(ENTANGLES)
        return self.prepare(codes), angles

    def _hidden(self, encoded: EncodedTrees, codes: Tensor) -> Tensor:
        """What a step's two head words and their relation put into its network."""
        heads, dependents = encoded.forest.heads, encoded.forest.dependents
        return (
            self.as_head(codes).index_select(0, self._at(encoded.words[heads]))
            + self.as_dependent(codes).index_select(0, self._at(encoded.words[dependents]))
            + self.relation(self._at(encoded.relations))
        )

    def _step_angles(self, encoded: EncodedTrees, codes: Tensor) -> Tensor:
        return self.step(self._hidden(encoded, codes).relu())

    def trace(self, encoded: EncodedTrees) -> TreeTrace:
        word_angles, step_angles = self._angles(encoded)
        states = word_states(word_angles)[:, encoded.words]
        return climb(encoded.forest, states, step_angles, run_step)

    def forward(self, encoded: EncodedTrees) -> tuple[Tensor, Tensor]:
        bloch = self.trace(encoded).roots
        return bloch, bloch.new_ones(len(bloch))

    def circuit(self, chunk: Chunk) -> Circuit:
        encoded = self.encode([chunk])
        word_angles, step_angles = self._angles(encoded)
        angles = torch.cat([word_angles[encoded.words].ravel(), step_angles.ravel()])
        return Circuit(tree_shape(chunk), angles.detach().double().cpu().numpy())
