"""A chunk's IQP circuit as lambeq builds it: the benchmark's peer, and the tests' oracle."""

import math
from typing import Any

from lambeq import IQPAnsatz
from lambeq.backend.grammar import Diagram, Ty, Word

from qnlp_core.circuits.gates import Floats
from qnlp_core.circuits.iqp import ANGLES, DEPTH
from qnlp_core.language.chunks import Chunk
from qnlp_core.language.diagram import diagram

ANSATZ = IQPAnsatz({Ty("n"): 1, Ty("s"): 1, Ty("p"): 1}, n_layers=DEPTH)


def lambeq_circuit(chunk: Chunk, drawn: Diagram | None = None) -> Any:
    return ANSATZ(diagram(chunk) if drawn is None else drawn)


def symbol_values(chunk: Chunk, radians: Floats, circuit: Any) -> dict[Any, float]:
    """Our angles for lambeq's symbols, in its unit of full turns."""
    words = [box for box in diagram(chunk).boxes if isinstance(box, Word)]
    first_slot = {ANSATZ._summarise_box(word): at * ANGLES for at, word in enumerate(words)}
    names = {symbol: symbol.name.rpartition("_") for symbol in circuit.free_symbols}
    return {
        symbol: radians[first_slot[word] + int(slot)] / (2 * math.pi)
        for symbol, (word, _, slot) in names.items()
    }
