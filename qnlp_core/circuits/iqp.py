"""The paper's circuit: lambeq's IQP ansatz on a chunk's diagram, one qubit for each wire.

Here a phrase's wires are in category order (the result's, then the argument's), so applying a
functor always contracts its last wires. `wire_order` relates that to lambeq's pregroup order.
"""

from functools import cache, lru_cache

from qnlp_core.circuits.gates import Gate, Shape
from qnlp_core.language.ccg import Category, Phrase, wires

DEPTH = 4
MAX_WIRES = 8  # of one word, which a five-word chunk cannot pass
ANGLES = DEPTH * (MAX_WIRES - 1)  # each word has this many slots, and uses the first


@cache
def word_gates(qubits: int) -> tuple[Gate, ...]:
    if qubits == 1:
        return tuple(Gate(name, (0,), slot) for slot, name in enumerate(("Rx", "Rz", "Rx")))
    hadamards = [Gate("H", (q,)) for q in range(qubits)]
    gates: list[Gate] = []
    for layer in range(DEPTH):
        gates += hadamards
        gates += [Gate("CRz", (q, q + 1), layer * (qubits - 1) + q) for q in range(qubits - 1)]
    return (*gates, *hadamards)


@cache
def wire_order(category: Category) -> tuple[int, ...]:
    """For each wire of the pregroup type, left to right, its place in category order."""
    if isinstance(category, str):
        return (0,)
    result = wire_order(category.result)
    adjoint = tuple(len(result) + wire for wire in reversed(wire_order(category.argument)))
    return result + adjoint if category.slash == "/" else adjoint + result


@lru_cache(maxsize=4096)
def iqp_shape(root: Phrase) -> Shape:
    """The circuit with every cup removed, as by lambeq's RemoveCupsRewriter.

    An argument is run backwards on its functor's wires, which are then post-selected. That is its
    transpose, since each of the gates is symmetric.
    """
    gates: list[Gate] = []
    postselected: list[int] = []
    count = 0

    def block(word: Phrase, qubits: list[int]) -> list[Gate]:
        placed = tuple(qubits[wire] for wire in wire_order(word.category))
        return [gate.placed(placed, word.word * ANGLES) for gate in word_gates(len(qubits))]

    def prepare(phrase: Phrase) -> list[int]:
        nonlocal count
        width = wires(phrase.category)
        if phrase.parts is None:
            qubits = list(range(count, count := count + width))
            gates.extend(block(phrase, qubits))
        else:
            qubits = prepare(phrase.parts[0])
            consume(phrase.parts[1], qubits[width:])
        return qubits[:width]

    def consume(phrase: Phrase, qubits: list[int]) -> None:
        if phrase.parts is None:
            gates.extend(reversed(block(phrase, qubits)))
            postselected.extend(qubits)
        else:
            consume(phrase.parts[0], qubits + prepare(phrase.parts[1]))

    outputs = tuple(prepare(root))
    return Shape(count, tuple(gates), outputs, tuple(postselected))
