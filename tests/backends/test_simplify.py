"""The compiler's savings are exact, for any tree and any angles."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pytket import OpType

from qnlp_core.backends.native import compile_native
from qnlp_core.backends.packing import compiled_circuit
from qnlp_core.backends.simplify import simplified
from qnlp_core.circuits.gates import PAULI, Circuit
from qnlp_core.circuits.tket import to_tket
from qnlp_core.circuits.tree import STEP_GATES, WORD_GATES, _shape

# Right angles and zeros make the decompositions degenerate.
ANGLES = st.sampled_from([0, 0, np.pi / 2, np.pi, -np.pi / 2]) | st.floats(-7, 7)
ENTANGLERS = [gate.slot for gate in STEP_GATES if len(gate.qubits) == 2]


def tree(links, angle):
    count = len(WORD_GATES) * (len(links) + 1) + len(STEP_GATES) * len(links)
    root = links[-1][0] if links else 0
    return Circuit(_shape(tuple(links), root), np.array([angle() for _ in range(count)], float))


def bloch_by_pytket(circuit):
    state = to_tket(circuit).get_statevector().reshape([2] * circuit.shape.qubits)
    rows = np.moveaxis(state, circuit.shape.outputs[0], 0).reshape(2, -1)
    return [np.trace(PAULI[axis] @ rows @ rows.conj().T).real for axis in "XYZ"]


def entanglers(circuit):
    return sum(step.type == OpType.ZZPhase for step in compile_native(circuit).operations)


@given(st.data())
def test_a_simplified_tree_gives_the_same_vector(data):
    words, links = list(range(data.draw(st.integers(1, 7)))), []
    while len(words) > 1:
        head, dependent = data.draw(st.permutations(words))[:2]
        links.append((head, dependent))
        words.remove(dependent)
    rng, generic = np.random.default_rng(len(links)), data.draw(st.booleans())
    circuit = tree(links, rng.normal if generic else lambda: data.draw(ANGLES))
    assert bloch_by_pytket(simplified(circuit)) == pytest.approx(bloch_by_pytket(circuit), abs=1e-7)


@pytest.mark.parametrize(
    ("links", "count"),
    [
        ([(0, 1)], 1),
        ([(0, 1), (0, 2)], 1 + 2),
        ([(1, 2), (0, 1)], 1 + 2),
        ([(0, 1), (2, 3), (0, 2)], 1 + 1 + 3),
    ],
)
def test_a_step_saves_an_entangler_for_each_bare_word(links, count):
    assert entanglers(tree(links, np.random.default_rng(0).normal)) == count


def test_a_step_with_no_entangler_drops_its_whole_dependent():
    circuit = tree([(1, 2), (1, 3), (0, 1)], np.random.default_rng(0).normal)
    circuit.angles[-len(STEP_GATES) :][ENTANGLERS] = 0
    assert (entanglers(circuit), compiled_circuit(circuit).n_qubits) == (0, 1)
