"""A chunk's circuit as lambeq builds it: the benchmark's peer, and the tests' oracle."""

import math
from typing import Any

from lambeq import IQPAnsatz
from lambeq.backend.grammar import Diagram, Ty, Word

from qnlp_core.circuits.gates import Floats
from qnlp_core.circuits.iqp import DEPTH
from qnlp_core.language.chunks import Chunk
from qnlp_core.language.diagram import diagram

ONE_QUBIT_EACH = {Ty("n"): 1, Ty("s"): 1, Ty("p"): 1}
PAPERS = IQPAnsatz(ONE_QUBIT_EACH, n_layers=DEPTH)


def lambeq_circuit(chunk: Chunk, drawn: Diagram | None = None, ansatz: Any = PAPERS) -> Any:
    return ansatz(diagram(chunk) if drawn is None else drawn)


def symbol_values(chunk: Chunk, radians: Floats, circuit: Any) -> dict[Any, float]:
    """Our parameters, a row for each word, as values of lambeq's symbols, in full turns."""
    words = [box for box in diagram(chunk).boxes if isinstance(box, Word)]
    rows = {PAPERS._summarise_box(word): row for word, row in zip(words, radians, strict=True)}
    names = {symbol.unscaled: symbol.name.rpartition("_") for symbol in circuit.free_symbols}
    return {symbol: rows[word][int(at)] / (2 * math.pi) for symbol, (word, _, at) in names.items()}
