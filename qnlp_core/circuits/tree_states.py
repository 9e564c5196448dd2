"""The state of every phrase along one tree circuit, and what follows if one is changed."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import torch

from qnlp_core.circuits.gates import Circuit, Floats
from qnlp_core.circuits.tree import STEP_GATES, WORD_GATES, tree_shape
from qnlp_core.circuits.tree_simulator import step_channels, word_states
from qnlp_core.language.chunks import Chunk

Change = Callable[[Floats], Floats]  # from a Bloch vector to the one that takes its place


@dataclass(frozen=True)
class TreeStates:
    """A chunk's phrases are numbered as its angles are: first its words, and then its steps."""

    words: Floats  # (words, 4): each prepared word's (1, x, y, z)
    channels: Floats  # (steps, 4, 4, 4), as `step_channels` gives them
    joins: Sequence[tuple[int, int]]  # for each step, the head's phrase and the dependent's

    @classmethod
    def of(
        cls, circuit: Circuit, chunk: Chunk, joins: Sequence[tuple[int, int]]
    ) -> "TreeStates | None":
        """None for a circuit of any other shape, in which no one qubit holds a phrase."""
        if circuit.shape != tree_shape(chunk):
            return None
        angles, cut = torch.from_numpy(circuit.angles), len(chunk.words) * len(WORD_GATES)
        words = word_states(angles[:cut].reshape(-1, len(WORD_GATES)))
        channels = step_channels(angles[cut:].reshape(-1, len(STEP_GATES)))
        return cls(words.T.numpy(), channels.numpy(), joins)

    def states(self, changes: Mapping[int, Change] | None = None) -> Floats:
        """Every phrase's Bloch vector, shape (phrases, 3). The last is the whole chunk's.

        `changes` alters some phrases, by their numbers, before any later step uses them.
        """
        count = len(self.words)
        states = np.concatenate([self.words, np.ones((len(self.joins), 4))])
        for at, state in enumerate(states):
            if at >= count:
                head, dependent = self.joins[at - count]
                state[:] = self.channels[at - count] @ states[dependent] @ states[head]
            if changes and at in changes:
                state[1:] = changes[at](state[1:])
        return states[:, 1:]
