"""Switching off what is quantum in a chunk's circuit: its superpositions, or its entanglers."""

from abc import abstractmethod
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import torch

from qnlp_core.circuits.gates import Circuit, Floats
from qnlp_core.circuits.tree import STEP_GATES
from qnlp_core.circuits.tree_simulator import step_channels
from qnlp_core.circuits.tree_states import TreeStates
from qnlp_core.explain.interventions.family import Chunks, StateFamily
from qnlp_core.explain.reading import TextReading
from qnlp_core.models.head import HeadInput
from qnlp_core.models.tree_ansatz import ENTANGLES


class StepFamily(StateFamily):
    """A change to every step of a chunk. A chunk that is not a tree of steps is left as it is."""

    directed = False  # an attribution does not say how much of it rests on quantum effects

    def chunks(self, reading: TextReading) -> Sequence[int]:
        trees = ((at, reading.chunked.trees[at]) for at in super().chunks(reading))
        return [at for at, tree in trees if tree and tree.joins]

    @abstractmethod
    def result(self, tree: TreeStates, circuit: Circuit, strength: float) -> Floats:
        """The chunk's Bloch vector under the change."""

    def apply(self, reading: TextReading, chunks: Chunks, strength: float) -> HeadInput:
        whole = reading.chunked
        bloch = whole.bloch.copy()
        for at in chunks:
            if (tree := whole.trees[at]) and tree.joins:
                bloch[at] = self.result(tree, whole.subject.circuits[at], strength)
        return replace(whole.head_input, bloch=whole.head_input.bloch.new_tensor(bloch[None]))


class Dephasing(StepFamily):
    name = "dephasing"
    title = "Make the qubits classical"
    description = (
        "Before each step, x and y of both qubits are multiplied by 1 + strength. At -1 a qubit is "
        "only a random bit, and each step a table of chances."
    )

    def result(self, tree: TreeStates, circuit: Circuit, strength: float) -> Floats:
        factors = np.array([1 + strength, 1 + strength, 1])
        inputs = [node for pair in tree.joins for node in pair]
        return tree.states(dict.fromkeys(inputs, factors.__mul__))[-1]


class EntanglerScale(StepFamily):
    name = "entangler_scale"
    title = "Weaken the entangling gates"
    description = (
        "Every two-qubit gate's angle is multiplied by 1 + strength. At -1 no qubit touches "
        "another."
    )

    def result(self, tree: TreeStates, circuit: Circuit, strength: float) -> Floats:
        angles = circuit.angles[-len(tree.joins) * len(STEP_GATES) :].reshape(len(tree.joins), -1)
        weakened = torch.from_numpy(angles * (1 + strength * np.array(ENTANGLES)))
        return replace(tree, channels=step_channels(weakened).numpy()).states()[-1]
