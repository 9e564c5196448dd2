"""Simulating and compiling circuits."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import lambeq
import torch
from pytket.extensions.quantinuum import QuantinuumBackend

import qnlp_core
from benchmarks.lambeq_circuits import ONE_QUBIT_EACH, PAPERS, lambeq_circuit
from benchmarks.timing import Row, against, each, held_out_texts, median
from qnlp_core.backends.devices import device
from qnlp_core.backends.packing import plan
from qnlp_core.circuits.tket import to_tket
from qnlp_core.explain.reading import Reading
from qnlp_core.models.diagram_ansatz import LambeqAnsatz
from qnlp_core.models.loading import load_chunk_model
from qnlp_core.training.architecture import lambeq_settings

BATCH, PEER_BATCH, COMPILED = 64, 12, 20  # sentences


def _training(texts: list[str], theirs: Any) -> Row:
    """Both sides get their circuits ready beforehand, as they would for many epochs."""
    model = load_chunk_model("paper-mean")
    sentences = [model.reader.read(text) for text in texts[:BATCH]]
    chunks = [chunk for sentence in sentences for chunk in sentence.chunks]
    ansatz = LambeqAnsatz(model.ansatz.vocabulary, **lambeq_settings(theirs, {})["sizes"])
    encoded = ansatz.encode(chunks)
    ours = median(lambda: ansatz(encoded)[0].sum().backward(), 20) / len(chunks)
    circuits = [
        lambeq_circuit(chunk, ansatz=theirs)
        for sentence in sentences[:PEER_BATCH]
        for chunk in sentence.chunks
    ]

    def per_chunk(kind: Any) -> float:
        peer = kind.from_diagrams(circuits)
        peer.initialise_weights()
        return median(lambda: peer(circuits)[:, 0].sum().backward(), 2) / len(circuits)

    times = {k.__name__: per_chunk(k) for k in (lambeq.PennyLaneModel, lambeq.PytorchQuantumModel)}
    name = min(times, key=times.__getitem__)
    return against(
        f"A chunk of {type(theirs).__name__}, forward and backward, {BATCH} sentences a batch",
        ours,
        f"lambeq's {name}",
        times[name],
    )


def _compiling(texts: list[str]) -> Row:
    readings = [r.chunked for r in qnlp_core.load().read_all(texts[: COMPILED + 1])]
    target, backend = device("H2-1"), QuantinuumBackend("H2-1")

    def ours(reading: Reading) -> None:
        for program in plan(reading.subject.requests(reading.subject.shots_for(0.05)), target):
            program.circuit(target.qubits)

    def afresh(reading: Reading) -> None:
        for request in reading.subject.requests(reading.subject.shots_for(0.05)):
            circuit, (output,) = to_tket(request.circuit), request.circuit.shape.outputs
            if request.basis == "y":
                circuit.Sdg(output)
            if request.basis != "z":
                circuit.H(output)
            circuit.Measure(circuit.qubits[output], circuit.add_c_register("c", 1)[0])
            backend.get_compiled_circuit(circuit, optimisation_level=2)

    each(ours, readings)  # so that each kind of gate has been rebased; no circuit is cached
    return against(
        "Compiling and packing a sentence for H2-1",
        each(ours, readings).mean(),
        "pytket, each circuit afresh",
        each(afresh, readings).mean(),
    )


def run(data: Path) -> Iterator[Row]:
    texts = held_out_texts(data)
    with torch.enable_grad():
        yield _training(texts, PAPERS)
        for kind in (lambeq.Sim14Ansatz, lambeq.Sim15Ansatz, lambeq.StronglyEntanglingAnsatz):
            yield _training(texts, kind(ONE_QUBIT_EACH, n_layers=2))
    yield _compiling(texts)
