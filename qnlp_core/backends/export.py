"""Programs as files that other tools read."""

import json
from collections.abc import Callable

import pytket
from pytket.qasm import circuit_to_qasm_str


def _qir(circuit: pytket.Circuit) -> str:
    from pytket.qir import QIRFormat, pytket_to_qir

    return str(pytket_to_qir(circuit, qir_format=QIRFormat.STRING))


# By format: the file's ending, and its text.
EXPORTS: dict[str, tuple[str, Callable[[pytket.Circuit], str]]] = {
    "qasm": (".qasm", lambda circuit: circuit_to_qasm_str(circuit, header="hqslib1")),
    "qir": (".ll", _qir),
    "json": (".json", lambda circuit: json.dumps(circuit.to_dict())),
}
