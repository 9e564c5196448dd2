"""The circuit of a chunk's DisCoCat diagram, under any ansatz.

Here a phrase's qubits are in category order (the result's, then the argument's), so applying a
functor always contracts its last qubits. `qubit_order` relates that to lambeq's pregroup order.
"""

from functools import cache

import numpy as np

from qnlp_core.circuits.gates import Circuit, Floats, Gate, Shape
from qnlp_core.circuits.words import TypeQubits, WordCircuits
from qnlp_core.language.ccg import Category, Constituent


@cache
def qubit_order(category: Category, qubits: TypeQubits) -> tuple[int, ...]:
    """For each qubit of the pregroup type, left to right, its place in category order."""
    if isinstance(category, str):
        return tuple(range(qubits.of(category)))
    result, argument = (qubit_order(part, qubits) for part in (category.result, category.argument))
    adjoint = tuple(len(result) + qubit for qubit in reversed(argument))
    return result + adjoint if category.slash == "/" else adjoint + result


def diagram_circuit(root: Constituent, ansatz: WordCircuits, parameters: Floats) -> Circuit:
    """The circuit with every cup removed, as by lambeq's RemoveCupsRewriter.

    An argument's transpose is run on its functor's qubits, which are then post-selected. The output
    is the first qubit of the chunk's type. `parameters` has a row for each word.
    """
    gates: list[Gate] = []
    postselected: list[int] = []
    angles, count = np.zeros((len(parameters), ansatz.slots)), 0

    def fresh(number: int) -> list[int]:
        nonlocal count
        return list(range(count, count := count + number))

    def run(word: Constituent, qubits: list[int], transposed: bool) -> None:
        block = ansatz.blocks[len(qubits)]
        ancillas = fresh(block.ancillas)
        placed = (*(qubits[at] for at in qubit_order(word.category, ansatz.qubits)), *ancillas)
        own = block.numbered[::-1] if transposed else block.numbered
        gates.extend(gate.placed(placed, word.word * ansatz.slots) for gate in own)
        matrix, constants = block.angle_map(ansatz.parameters, transposed)
        angles[word.word, : len(constants)] = parameters[word.word] @ matrix + constants
        postselected.extend(ancillas)

    def prepare(phrase: Constituent) -> list[int]:
        width = len(qubit_order(phrase.category, ansatz.qubits))
        if phrase.parts is None:
            run(phrase, qubits := fresh(width), transposed=False)
        else:
            qubits = prepare(phrase.parts[0])
            consume(phrase.parts[1], qubits[width:])
        return qubits[:width]

    def consume(phrase: Constituent, qubits: list[int]) -> None:
        if phrase.parts is None:
            run(phrase, qubits, transposed=True)
            postselected.extend(qubits)
        else:
            consume(phrase.parts[0], qubits + prepare(phrase.parts[1]))

    output = prepare(root)[0]
    return Circuit(Shape(count, tuple(gates), (output,), tuple(postselected)), angles.ravel())
