import copy

import numpy as np
import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st
from lambeq.backend.grammar import Cup, Word

from qnlp_core.circuits.gates import Circuit
from qnlp_core.circuits.tket import to_tket
from qnlp_core.circuits.tree import tree_shape
from qnlp_core.circuits.tree_simulator import Forest, climb, flatten_trees, run_step, word_states
from qnlp_core.language.diagram import diagram
from qnlp_core.models.tree_ansatz import EncodedTrees
from qnlp_core.models.weighted_ansatz import log_phrase_weights
from tests.oracles import tket_bloch
from tests.samples import EXAMPLE, sentences


def simulate(chunk, angles):
    words = 2 * len(chunk.words)
    states = word_states(angles[:words].reshape(-1, 2))
    return climb(flatten_trees([chunk]), states, angles[words:].reshape(-1, 12), run_step).roots[0]


@settings(max_examples=30)
@given(sentences, st.integers(0, 2**31))
def test_the_simulator_equals_pytket_at_random_angles(lens, text, seed):
    reader = copy.copy(lens.model.reader)
    reader.max_words = 11  # the most qubits that pytket's own simulator takes
    for chunk in reader.read(text).chunks:
        angles = np.random.default_rng(seed).uniform(-7, 7, 14 * len(chunk.words) - 12)
        expected, _ = tket_bloch(Circuit(tree_shape(chunk), angles))
        assert simulate(chunk, torch.tensor(angles)).numpy() == pytest.approx(expected, abs=1e-6)


@pytest.mark.parametrize("name", ["default", "paper-mean"])
def test_a_trained_models_batch_equals_its_circuits_in_pytket(lenses, name):
    reading = lenses[name].read(EXAMPLE)
    for circuit, bloch, kept in zip(
        reading.subject.circuits, reading.bloch, reading.kept, strict=True
    ):
        expected, share = tket_bloch(circuit)
        assert bloch == pytest.approx(expected, abs=1e-6)
        assert kept == pytest.approx(share, abs=1e-9)


def test_gradients_match_finite_differences(lens):
    (chunk,) = lens.read("Net loss narrowed sharply").sentence.chunks
    angles = torch.linspace(-3, 4, 44, dtype=torch.float64, requires_grad=True)
    assert torch.autograd.gradcheck(lambda values: simulate(chunk, values), angles)


def merges_in_diagram(drawn):
    """The runs of words that the cups join, found by following the wires."""
    wires, groups, merges = [], [], set()
    for box, offset in zip(drawn.boxes, drawn.offsets, strict=True):
        if isinstance(box, Word):
            wires += [len(groups)] * len(box.cod)
            groups.append(frozenset([len(groups)]))
            continue
        assert isinstance(box, Cup)
        left, right = (groups[word] for word in wires[offset : offset + 2])
        del wires[offset : offset + 2]
        if left != right:
            merges.add(frozenset([left, right]))
            groups = [left | right if group in (left, right) else group for group in groups]
    return merges


@settings(max_examples=25)
@given(sentences)
def test_the_circuit_joins_the_phrases_that_the_lambeq_diagram_joins(lens, text):
    reading = lens.read(text)
    for chunk, circuit in zip(reading.sentence.chunks, reading.subject.circuits, strict=True):
        groups, merges = {at: frozenset([at]) for at in range(len(chunk.words))}, set()
        for command in to_tket(circuit).get_commands():
            if command.op.type.name == "XXPhase":
                head, dependent = (qubit.index[0] for qubit in command.qubits)
                merges.add(frozenset([groups[head], groups[dependent]]))
                groups[head] |= groups.pop(dependent)
        drawn = diagram(chunk)
        assert merges == merges_in_diagram(drawn)
        assert len(drawn.cod) == 1
        assert not circuit.shape.postselected


def test_a_step_knows_the_summed_weights_of_its_two_phrases():
    # ((0 <- 1) <- (2 <- 3)): two steps on the first level, and one on the second.
    heads, dependents, levels = np.array([[0, 2, 0], [1, 3, 2], [0, 0, 1]])
    forest = Forest(heads, dependents, levels, roots=np.array([0]))
    weights = torch.tensor([[1.0], [2.0], [4.0], [8.0]])
    encoded = EncodedTrees(forest, np.arange(4), np.arange(4), np.zeros(3, dtype=int))
    sums = log_phrase_weights(encoded, weights.log()).exp()
    assert sums.numpy() == pytest.approx(np.array([[1, 2], [4, 8], [3, 12]]))
