"""The tree ansatz: a qubit for each word, and a two-qubit block for each step of the derivation.

Nothing is post-selected. After its step the dependent is discarded, so the root ends up mixed.
"""

from functools import lru_cache

from qnlp_core.circuits.gates import Floats, Gate, Shape
from qnlp_core.language.chunks import Chunk

HEAD, DEPENDENT = 0, 1


def _block(*gates: tuple[str, tuple[int, ...]]) -> tuple[Gate, ...]:
    return tuple(Gate(name, qubits, slot) for slot, (name, qubits) in enumerate(gates))


def _rotation(qubit: int) -> list[tuple[str, tuple[int, ...]]]:
    return [(name, (qubit,)) for name in ("Rx", "Ry", "Rz")]


WORD_GATES = _block(("Ry", (0,)), ("Rz", (0,)))
STEP_GATES = _block(
    *_rotation(HEAD),
    *_rotation(DEPENDENT),
    *[(name, (HEAD, DEPENDENT)) for name in ("Rxx", "Ryy", "Rzz")],
    *_rotation(HEAD),
)


@lru_cache(maxsize=256)
def _shape(links: tuple[tuple[int, int], ...], root: int) -> Shape:
    words = len(links) + 1
    gates: list[Gate] = []
    prepared: set[int] = set()
    for index, link in enumerate(links or [(root,)]):
        # A word is prepared as late as possible, so that a discarded qubit can serve for it.
        for word in link:
            if word not in prepared:
                gates += [gate.placed((word,), word * len(WORD_GATES)) for gate in WORD_GATES]
                prepared.add(word)
        if links:
            first_slot = words * len(WORD_GATES) + index * len(STEP_GATES)
            gates += [gate.placed(link, first_slot) for gate in STEP_GATES]
    return Shape(words, tuple(gates), (root,))


def tree_shape(chunk: Chunk) -> Shape:
    """Qubit i is word i. The angles are every word's, in order, and then every step's."""
    return _shape(tuple((step.head, step.dependent) for step in chunk.steps), chunk.root)


def node_gates(angles: Floats, words: int, node: int) -> list[tuple[Gate, float]]:
    """One word's or one step's block, with its angles. The words are numbered first."""
    block = WORD_GATES if node < words else STEP_GATES
    first = min(node, words) * len(WORD_GATES) + max(node - words, 0) * len(STEP_GATES)
    return list(zip(block, angles[first : first + len(block)].tolist(), strict=True))
