"""Helios's dialect of QIR, and the form in which its results come back."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
import pytket
from pytket.qir import QIRFormat, QIRProfile, pytket_to_qir
from qir_qis import qir_ll_to_bc

from qnlp_core.backends.packing import Readouts, register_name

# pytket-qir writes H2's names for these two functions, and Helios's compiler knows others.
_RENAMED = {
    "__quantum__qis__phasedx__body": "__quantum__qis__rxy__body",
    "__quantum__qis__read_result__body": "__quantum__rt__read_result",
}


def helios_qir(circuit: pytket.Circuit) -> str:
    text = str(pytket_to_qir(circuit, qir_format=QIRFormat.STRING, profile=QIRProfile.ADAPTIVE))
    for old, new in _RENAMED.items():
        text = text.replace(old, new)
    return text


def helios_bitcode(circuit: pytket.Circuit) -> bytes:
    return qir_ll_to_bc(helios_qir(circuit))


def helios_readouts(shots: Iterable[Iterable[tuple[str, Any]]], widths: Sequence[int]) -> Readouts:
    """The bits of every complete shot. A shot reports each register as a tagged integer.

    `widths` has the bits of each register. Nexus puts a prefix on the tags, and Selene does not.
    """
    names = [register_name(at) for at in range(len(widths))]
    tagged = ({tag.removeprefix("USER:INT:"): value for tag, value in shot} for shot in shots)
    rows = [[shot[name] for name in names] for shot in tagged if all(n in shot for n in names)]
    values = np.array(rows, dtype=np.int64).reshape(-1, len(names)).repeat(widths, axis=1)
    places = np.concatenate([np.arange(width) for width in widths])
    return (values >> places & 1).astype(np.uint8)
