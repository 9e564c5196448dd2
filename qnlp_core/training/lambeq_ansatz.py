"""Reading a lambeq circuit ansatz into plain gate lists. lambeq is slow to import."""

import math
import pkgutil
from collections.abc import Iterator, Mapping
from itertools import product
from typing import Any

import lambeq
from lambeq.backend import quantum
from lambeq.backend.grammar import Ty, Word
from lambeq.backend.symbol import Symbol
from pydantic import Field, ValidationError

from qnlp_core.circuits.gates import MAX_QUBITS
from qnlp_core.circuits.words import MAX_WORDS, Block, TypeQubits, WordCircuits, WordGate
from qnlp_core.errors import OptionError, first_problem

_ROTATIONS = {quantum.Rx: "Rx", quantum.Ry: "Ry", quantum.Rz: "Rz"}
# Each is a rotation by a fixed angle, up to a global phase.
_AS_ROTATION = {
    "X": ("Rx", math.pi),
    "Y": ("Ry", math.pi),
    "Z": ("Rz", math.pi),
    "S": ("Rz", math.pi / 2),
    "T": ("Rz", math.pi / 4),
}


class _Sizes(TypeQubits):
    """A recipe's `sizes` for a lambeq ansatz."""

    layers: int = Field(default=2, ge=1, le=16)
    single_qubit_params: int = Field(default=3, ge=1, le=16)


def lambeq_names() -> list[str]:
    """The circuit ansätze that lambeq has."""
    found = ((name, getattr(lambeq, name)) for name in dir(lambeq) if name.endswith("Ansatz"))
    base = lambeq.CircuitAnsatz
    return [name for name, kind in found if issubclass(kind, base) and kind is not base]


def find_ansatz(name: str) -> Any:
    """The class that a name stands for: one of lambeq's, or "module:Class". None if neither."""
    if ":" not in name:
        return getattr(lambeq, name) if name in lambeq_names() else None
    try:
        return pkgutil.resolve_name(name)
    except (ImportError, AttributeError, ValueError) as error:
        raise OptionError(f"Cannot import the ansatz {name!r}: {error}.") from error


def _instance(ansatz: Any, sizes: Mapping[str, Any]) -> Any:
    if isinstance(ansatz, lambeq.CircuitAnsatz):
        if sizes:
            raise OptionError("An ansatz that is already built has its sizes. Leave sizes out.")
        return ansatz
    if not (isinstance(ansatz, type) and issubclass(ansatz, lambeq.CircuitAnsatz)):
        raise OptionError(f"{ansatz!r} is not a lambeq CircuitAnsatz.")
    try:
        asked = _Sizes.model_validate(sizes)
    except ValidationError as error:
        raise OptionError(
            f"The sizes of {ansatz.__name__} are {', '.join(_Sizes.model_fields)} "
            f"({first_problem(error)})."
        ) from error
    options = {"n_layers": asked.layers}
    if "single_qubit_params" in sizes:
        options["n_single_qubit_params"] = asked.single_qubit_params
    return ansatz({Ty(atom): getattr(asked, atom) for atom in TypeQubits.model_fields}, **options)


def _unsupported(box: Any) -> OptionError:
    return OptionError(
        f"The ansatz uses {box.name.split('(')[0]}, which the simulator lacks. It has H, X, Y, Z, "
        "S, T, Rx, Ry, Rz, SWAP, one control on X, Y, Z or a rotation, and post-selected ancillas."
    )


def _rotation(box: Any, name: str, qubits: tuple[int, ...], symbols: list[Symbol]) -> WordGate:
    """lambeq's angles are in full turns, and our parameters in radians."""
    if isinstance(phase := box.phase, Symbol):
        return WordGate(name, qubits, symbols.index(phase.unscaled), phase.scale)
    return WordGate(name, qubits, None, 2 * math.pi * float(phase))


def _controlled(box: Any, wires: list[int], symbols: list[Symbol]) -> list[WordGate]:
    pair = (wires[0], wires[-1]) if box.distance > 0 else (wires[-1], wires[0])
    inner, flip, target = box.controlled, WordGate("CX", pair), pair[1:]
    if type(inner) in _ROTATIONS:
        return [_rotation(inner, f"C{_ROTATIONS[type(inner)]}", pair, symbols)]
    before, after = (WordGate("Rz", target, None, way * math.pi / 2) for way in (-1, 1))
    hadamard = WordGate("H", target)
    forms = {"X": [flip], "Y": [before, flip, after], "Z": [hadamard, flip, hadamard]}
    if inner.name not in forms:
        raise _unsupported(box)
    return forms[inner.name]


def _gates(box: Any, wires: list[int], symbols: list[Symbol]) -> list[WordGate]:
    """One of lambeq's unitary boxes, on the qubits that it spans."""
    if isinstance(box, quantum.Controlled):
        return _controlled(box, wires, symbols)
    if type(box) in _ROTATIONS:
        return [_rotation(box, _ROTATIONS[type(box)], tuple(wires), symbols)]
    if box.name == "H":
        return [WordGate("H", tuple(wires))]
    inverse = isinstance(box, quantum.Daggered)
    if (form := _AS_ROTATION.get((box.box if inverse else box).name)) is None:
        raise _unsupported(box)
    return [WordGate(form[0], tuple(wires), None, -form[1] if inverse else form[1])]


def _block(circuit: Any) -> Block:
    """From the circuit of one word. Parameter i is the symbol whose name ends in i."""
    named = {int(s.name.rpartition("_")[2]): s.unscaled for s in circuit.free_symbols}
    symbols = [named.get(at) for at in range(max(named, default=-1) + 1)]
    gates: list[WordGate] = []
    wires: list[int] = []  # the qubit on each of lambeq's wires, left to right
    ancillas: list[int] = []
    for layer in circuit.layers:
        box, at = layer.box, len(layer.left)
        if isinstance(box, quantum.Ket):
            wires.insert(at, len(wires) + len(ancillas))
            gates += _gates(quantum.X, [wires[at]], symbols) * box.bit
        elif isinstance(box, quantum.Bra):
            gates += _gates(quantum.X, [wires[at]], symbols) * box.bit
            ancillas.append(wires.pop(at))
        elif isinstance(box, quantum.Swap):
            wires[at], wires[at + 1] = wires[at + 1], wires[at]
        elif not isinstance(box, quantum.Scalar):  # a scalar is lost when the state is normalised
            gates += _gates(box, wires[at : at + len(box.dom)], symbols)
    order = wires + ancillas
    placed = (gate._replace(qubits=tuple(map(order.index, gate.qubits))) for gate in gates)
    return Block(gates=tuple(placed), ancillas=len(ancillas))


def _word_types(counts: Mapping[Ty, int]) -> Iterator[tuple[int, Ty]]:
    """Types of a few wires, each with its number of qubits."""
    for repeats in product(range(MAX_WORDS + 2), repeat=len(counts)):
        atoms = [atom for atom, times in zip(counts, repeats, strict=True) for _ in range(times)]
        yield sum(map(counts.__getitem__, atoms)), Ty().tensor(atoms)


def word_circuits(ansatz: Any, sizes: Mapping[str, Any]) -> WordCircuits:
    """The gate lists of a lambeq `CircuitAnsatz`, or of such a class with a recipe's `sizes`.

    A type that the ansatz has no qubits for gets those of `n`.
    """
    ansatz = _instance(ansatz, sizes)
    name = type(ansatz).__name__
    counts = {Ty(a): len(ansatz.ob_map[Ty(a)]) for a in "nsp" if Ty(a) in ansatz.ob_map}
    if Ty("n") not in counts or not all(counts.values()):
        raise OptionError(f"{name} needs a qubit or more for the type n, and for any of s and p.")
    if not isinstance(ansatz.n_ancillas, int):
        raise OptionError(f"{name} must have the same number of ancillas for every word.")
    qubits = TypeQubits(**{a: counts.get(Ty(a), counts[Ty("n")]) for a in TypeQubits.model_fields})
    types = dict(_word_types(counts))
    widths = [w for w in qubits.widths(MAX_WORDS) if w + ansatz.n_ancillas <= MAX_QUBITS]
    try:
        circuits = {width: ansatz(Word("word", types[width])) for width in widths}
    except ValueError as error:
        raise OptionError(f"{name} cannot build a circuit for every word: {error}") from error
    blocks = {width: _block(circuit) for width, circuit in circuits.items()}
    parameters = 1 + max((g.parameter or 0 for b in blocks.values() for g in b.gates), default=0)
    found = WordCircuits(name=name, qubits=qubits, parameters=parameters, blocks=blocks)
    if not found.most_words:
        raise OptionError(f"A word of {name} would have more than {MAX_QUBITS} qubits.")
    return found
