"""Programs as files that other tools read."""

import io
import json
import zipfile
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import pytket
from pytket.qasm import circuit_to_qasm_str
from pytket.qir import QIRFormat, pytket_to_qir

from qnlp_core.backends.devices import device, title
from qnlp_core.backends.helios import helios_qir
from qnlp_core.backends.packing import check_job_size, plan, register_name, resources, total_hqc
from qnlp_core.backends.tomography import AXES, SentenceCircuits
from qnlp_core.errors import OptionError

_HOW_TO_READ = (
    "Each register holds one chunk in one basis. Its bit 0 is the output, and a shot counts for it "
    "only if its other bits are 0. That component of the Bloch vector is P(0) - P(1)."
)


class Format(NamedTuple):
    ending: str
    write: Callable[[pytket.Circuit], str]
    load: str  # how to load a file, for the index


_H_SERIES = {
    "qasm": Format(
        ".qasm",
        lambda circuit: circuit_to_qasm_str(circuit, header="hqslib1"),
        "pytket.qasm.circuit_from_qasm(file)",
    ),
    "qir": Format(
        ".ll",
        lambda circuit: str(pytket_to_qir(circuit, qir_format=QIRFormat.STRING)),
        "pyqir.Module.from_ir(pyqir.Context(), open(file).read())",
    ),
    "json": Format(
        ".json",
        lambda circuit: json.dumps(circuit.to_dict()),
        "pytket.Circuit.from_dict(json.load(open(file)))",
    ),
}
_HELIOS = {"qir": Format(".ll", helios_qir, "qir_qis.qir_ll_to_bc(open(file).read())")}


def formats(device_name: str) -> dict[str, Format]:
    """The formats that a device takes, by name. The first is its default."""
    return _HELIOS if device(device_name).is_helios else _H_SERIES


@dataclass(frozen=True)
class Export:
    device: str
    kind: str
    hqc: float
    programs: list[dict[str, Any]]  # each with its file, resources and registers
    texts: list[str]

    def summary(self) -> list[str]:
        line = (
            "{file}: {qubits} qubits, depth {depth}, {two_qubit_gates} "
            "two-qubit gates, {shots} shots, {hqc} HQC"
        )
        return [
            *(line.format(**program) for program in self.programs),
            f"Total on {title(self.device)}: {self.hqc} HQC",
        ]

    def _index(self, programs: list[dict[str, Any]], load: str) -> str:
        about = {"device": self.device, "hqc": self.hqc, "load": load, "read": _HOW_TO_READ}
        return json.dumps(about | {"programs": programs})

    def files(self) -> dict[str, str]:
        """The text of each program's file and of `index.json`, by name."""
        named = {p["file"]: text for p, text in zip(self.programs, self.texts, strict=True)}
        load = formats(self.device)[self.kind].load
        return named | {"index.json": self._index(self.programs, load)}

    def archive(self) -> bytes:
        """The files as one ZIP archive."""
        buffer = io.BytesIO()
        with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
            for name, text in self.files().items():
                archive.writestr(name, text)
        return buffer.getvalue()

    def joined(self) -> str:
        """All programs as one text. For JSON that is the index, with each circuit inside."""
        if self.kind != "json":
            return "\n".join(self.texts)
        pairs = zip(self.programs, self.texts, strict=True)
        return self._index(
            [program | {"circuit": json.loads(text)} for program, text in pairs],
            "[pytket.Circuit.from_dict(p['circuit']) for p in json.load(open(file))['programs']]",
        )


def export_programs(
    sentences: Sequence[tuple[SentenceCircuits, Sequence[str]]],
    shots: int,
    device_name: str,
    kind: str | None = None,
) -> Export:
    """Compile, pack and write out the circuits of some sentences.

    Args:
        sentences: Each sentence's circuits, with the text of each.
        shots: The shots for each circuit in each basis.
        device_name: A device or a hosted emulator.
        kind: One of `formats(device_name)`, or None for the first.
    """
    target, known = device(device_name), formats(device_name)
    kind = kind or next(iter(known))
    if kind not in known:
        raise OptionError(f"{device_name} has no format {kind!r}. Choose from: {', '.join(known)}.")
    requests = [r for each, _ in sentences for r in each.requests(np.full(each.bloch.shape, shots))]
    names = [name for _, chunk_names in sentences for name in chunk_names]
    programs = plan(requests, target)
    check_job_size(programs)
    described, texts = [], []
    for number, program in enumerate(programs, 1):
        registers = [
            {
                "register": register_name(at),
                "chunk": member // len(AXES),
                "text": names[member // len(AXES)],
                "basis": requests[member].basis,
            }
            for at, member in enumerate(program.members)
        ]
        circuit, file = program.circuit_for(target), f"program-{number}{known[kind].ending}"
        described.append({"file": file, **resources(program, circuit), "registers": registers})
        texts.append(known[kind].write(circuit))
    return Export(device_name, kind, total_hqc(programs), described, texts)
