"""A chunk's Bloch vector as lambeq works it out. Only tests that need lambeq import this."""

import numpy as np

from benchmarks.lambeq_circuits import PAPERS, lambeq_circuit, symbol_values
from tests.oracles import bloch_of


def lambeq_bloch(chunk, parameters, ansatz=PAPERS):
    circuit = lambeq_circuit(chunk, ansatz=ansatz)
    symbols, values = zip(*symbol_values(chunk, parameters, circuit).items(), strict=True)
    return bloch_of(np.asarray(circuit.lambdify(*symbols)(*values).eval()))[0]
