"""Programs as files that other tools read."""

import json
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pytket
from pytket.qasm import circuit_to_qasm_str

from qnlp_core.backends.devices import device
from qnlp_core.backends.packing import MAX_PROGRAMS, plan, register_name, resources
from qnlp_core.backends.tomography import SentenceCircuits
from qnlp_core.errors import OptionError


def _qir(circuit: pytket.Circuit) -> str:
    from pytket.qir import QIRFormat, pytket_to_qir

    return str(pytket_to_qir(circuit, qir_format=QIRFormat.STRING))


# By format: the file's ending, and its text.
EXPORTS: dict[str, tuple[str, Callable[[pytket.Circuit], str]]] = {
    "qasm": (".qasm", lambda circuit: circuit_to_qasm_str(circuit, header="hqslib1")),
    "qir": (".ll", _qir),
    "json": (".json", lambda circuit: json.dumps(circuit.to_dict())),
}


@dataclass(frozen=True)
class Export:
    device: str
    kind: str
    programs: list[dict[str, Any]]  # each with its file, resources and registers
    texts: list[str]

    @property
    def hqc(self) -> float:
        return round(sum(program["hqc"] for program in self.programs), 2)

    def summary(self) -> list[str]:
        line = (
            "{file}: {qubits} qubits, depth {depth}, {two_qubit_gates} "
            "two-qubit gates, {shots} shots, {hqc} HQC"
        )
        return [
            *(line.format(**program) for program in self.programs),
            f"Total on {self.device}: {self.hqc} HQC",
        ]

    def _index(self, programs: list[dict[str, Any]]) -> str:
        return json.dumps({"device": self.device, "hqc": self.hqc, "programs": programs})

    def files(self) -> dict[str, str]:
        named = {
            program["file"]: text for program, text in zip(self.programs, self.texts, strict=True)
        }
        return named | {"index.json": self._index(self.programs)}

    def joined(self) -> str:
        """As one stream. For JSON that is the index, with each circuit inside."""
        if self.kind != "json":
            return "\n".join(self.texts)
        pairs = zip(self.programs, self.texts, strict=True)
        return self._index([program | {"circuit": json.loads(text)} for program, text in pairs])


def export_programs(
    sentences: Sequence[tuple[SentenceCircuits, Sequence[str]]],
    shots: int,
    device_name: str,
    kind: str,
) -> Export:
    """Each sentence comes as its circuits and their names."""
    if kind not in EXPORTS:
        raise OptionError(f"There is no format {kind!r}. Choose from: {', '.join(EXPORTS)}.")
    target, (ending, write) = device(device_name), EXPORTS[kind]
    requests = [
        r for subject, _ in sentences for r in subject.requests(np.full(subject.bloch.shape, shots))
    ]
    names = [name for _, chunk_names in sentences for name in chunk_names]
    programs = plan(requests, target)
    if len(programs) > MAX_PROGRAMS:
        raise OptionError(f"This needs {len(programs):,} programs; the limit is {MAX_PROGRAMS}.")
    described = []
    for number, (program, found) in enumerate(
        zip(programs, resources(programs, target), strict=True), 1
    ):
        registers = [
            {
                "register": register_name(at),
                "chunk": member // 3,
                "text": names[member // 3],
                "basis": requests[member].basis,
            }
            for at, member in enumerate(program.members)
        ]
        described.append({"file": f"program-{number}{ending}", **found, "registers": registers})
    return Export(device_name, kind, described, [write(p.circuit(target.qubits)) for p in programs])
