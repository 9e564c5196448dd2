"""The second paper's models beside Qiskit Machine Learning."""

import tempfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import torch
from qiskit.circuit.library import pauli_feature_map, real_amplitudes
from qiskit_machine_learning.algorithms import VQC
from qiskit_machine_learning.kernels import FidelityStatevectorKernel

from benchmarks.commands import timed
from benchmarks.timing import Row, against, median, seconds, shown
from qnlp_core.kernels.kernel import FeatureMap
from qnlp_core.kernels.vqc import loss

KERNEL_ROWS, STEP_ROWS = 500, 16


def _rows(qubits: int) -> Iterator[Row]:
    rng = np.random.default_rng(0)
    x, circuit = (
        rng.uniform(0, np.pi, (KERNEL_ROWS, qubits)),
        pauli_feature_map(qubits, 2, "linear", paulis=["Z", "XX"]),
    )
    theirs = median(
        lambda: FidelityStatevectorKernel(feature_map=circuit, enforce_psd=False).evaluate(x), 2
    )
    ours = median(lambda: FeatureMap().kernel(x), 15)
    yield against(
        f"Kernel, {KERNEL_ROWS} by {KERNEL_ROWS}, {qubits} qubits", ours, "Qiskit", theirs
    )

    x, weights = x[:STEP_ROWS], rng.uniform(0, np.pi, 4 * qubits)
    tensor, labels = torch.tensor(weights, requires_grad=True), torch.arange(STEP_ROWS) % 2
    ours = median(lambda: loss(FeatureMap().states(x), labels, tensor, 2).backward(), 15)
    network = VQC(
        feature_map=circuit, ansatz=real_amplitudes(qubits, "linear", reps=3)
    ).neural_network
    network.forward(x, weights)
    theirs = seconds(lambda: (network.forward(x, weights), network.backward(x, weights)))
    yield against(f"VQC step, {STEP_ROWS} rows, {qubits} qubits", ours, "Qiskit", theirs)


def run(data: Path) -> Iterator[Row]:
    for qubits in (2, 6, 10):
        yield from _rows(qubits)
    with tempfile.TemporaryDirectory() as folder:
        options = "--classes", "negative,positive", "--output", Path(folder) / "model"
        took, megabytes = timed("kernel", "train", data / "airline_tweets.csv", *options)
    yield Row(
        "qnlp kernel train, all tweets, with baselines",
        f"{shown(took)}, {megabytes:,.0f} MB",
    )
