"""The paper's ansatz: lambeq's IQP ansatz, with four layers and one qubit for each wire."""

from qnlp_core.circuits.words import Block, WordCircuits, WordGate

DEPTH = 4
MAX_WIRES = 8  # of one word
ANGLES = DEPTH * (MAX_WIRES - 1)  # each word has this many parameters, and uses the first


def _block(qubits: int) -> Block:
    if qubits == 1:
        return Block(gates=tuple(WordGate(n, (0,), at) for at, n in enumerate(("Rx", "Rz", "Rx"))))
    hadamards = [WordGate("H", (q,)) for q in range(qubits)]
    gates: list[WordGate] = []
    for layer in range(DEPTH):
        gates += hadamards
        gates += [WordGate("CRz", (q, q + 1), layer * (qubits - 1) + q) for q in range(qubits - 1)]
    return Block(gates=(*gates, *hadamards))


IQP = WordCircuits(
    name="IQPAnsatz", parameters=ANGLES, blocks={n: _block(n) for n in range(1, MAX_WIRES + 1)}
)
