"""Joining the circuits of a sentence's chunks into one."""

from collections.abc import Sequence

import numpy as np

from qnlp_core.circuits.gates import Circuit, Floats, Gate, Shape
from qnlp_core.circuits.tree import STEP_GATES


def fused_circuit(chunks: Sequence[Circuit], step_angles: Floats) -> Circuit:
    """The first chunk's output takes in each later one's, and is the only output.

    `step_angles` has a row for each chunk after the first. Each is joined as soon as it is
    finished, so that a device can use its qubits again for the next.
    """
    gates: list[Gate] = []
    angles: list[float] = []
    postselected: list[int] = []
    (output,), count = chunks[0].shape.outputs, 0
    for at, chunk in enumerate(chunks):
        qubits = tuple(range(count, count := count + chunk.shape.qubits))
        gates += [gate.placed(qubits, len(angles)) for gate in chunk.shape.gates]
        angles += chunk.angles.tolist()
        postselected += [qubits[qubit] for qubit in chunk.shape.postselected]
        if at:
            pair = output, qubits[chunk.shape.outputs[0]]
            gates += [gate.placed(pair, len(angles)) for gate in STEP_GATES]
            angles += step_angles[at - 1].tolist()
    return Circuit(Shape(count, tuple(gates), (output,), tuple(postselected)), np.array(angles))
