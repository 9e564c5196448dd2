"""Exact, batched and differentiable simulation of DisCoCat circuits.

Each distinct word's state is computed once. The amplitudes of every phrase of every chunk then lie
in one flat buffer, and each level of the derivations is one indexed multiply-add on it.
"""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
import torch
from torch import Tensor

from qnlp_core.circuits.diagram import qubit_order
from qnlp_core.circuits.statevector import bloch_vectors, state_vectors
from qnlp_core.circuits.tree_simulator import Indices
from qnlp_core.circuits.words import Block, TypeQubits, WordCircuits
from qnlp_core.language.ccg import Constituent


@dataclass(frozen=True)
class Contraction:
    widths: dict[int, Indices]  # for each number of qubits, the words that have it
    fill: Indices  # for each cell of the buffer, its word amplitude (0 stands for zero)
    levels: list[Indices]  # each (3, terms): the cell written, and the two multiplied
    outputs: Indices  # (chunks, amplitudes), padded with the cell 0, which holds zero


@lru_cache(maxsize=4096)
def _layout(
    root: Constituent, qubits: TypeQubits
) -> tuple[Indices, Indices, list[Indices], Indices]:
    """One chunk's cells (their word, or -1, and amplitude), its levels, and its output cells."""
    owners: list[int] = []
    amplitudes: list[int] = []
    levels: dict[int, list[Indices]] = defaultdict(list)

    def place(phrase: Constituent) -> tuple[Indices, int]:
        order = qubit_order(phrase.category, qubits)
        width = len(order)
        if phrase.parts is None:
            axes = np.argsort(order)
            own = np.arange(2**width).reshape([2] * width).transpose(axes).ravel()
            level = 0
        else:
            (functor, a), (argument, b) = map(place, phrase.parts)
            own, level = np.zeros(2**width, dtype=np.int64), 1 + max(a, b)
        cells = len(owners) + np.arange(2**width)
        owners.extend([-1 if phrase.parts else phrase.word] * len(own))
        amplitudes.extend(own)
        if phrase.parts:
            terms = cells.repeat(len(argument)), functor, np.tile(argument, len(cells))
            levels[level].append(np.stack(terms))
        return cells, level

    output, height = place(root)
    by_level = [np.concatenate(levels[level + 1], axis=1) for level in range(height)]
    return np.array(owners), np.array(amplitudes), by_level, output


def plan_contraction(
    derivations: Sequence[Constituent],
    rows: Sequence[Sequence[int]],
    row_widths: Sequence[int],
    qubits: TypeQubits,
) -> Contraction:
    """`rows` gives each chunk's words as rows of parameters, and `row_widths` their qubits."""
    sizes = np.array(row_widths)
    widths = {int(width): np.flatnonzero(sizes == width) for width in np.unique(sizes)}
    order = np.concatenate(list(widths.values()))
    starts = np.zeros(len(sizes) + 1, dtype=np.int64)  # the last serves owner -1
    starts[order] = 1 + np.cumsum(2 ** sizes[order]) - 2 ** sizes[order]
    fill, first = [np.zeros(1, dtype=np.int64)], 1
    outputs = np.zeros((len(derivations), 2, 2 ** (max(qubits.n, qubits.s, qubits.p) - 1)), int)
    levels: dict[int, list[Indices]] = defaultdict(list)
    for root, words, ends in zip(derivations, rows, outputs, strict=True):
        owners, amplitudes, terms, output = _layout(root, qubits)
        fill.append(starts[[*words, -1]][owners] + amplitudes)
        ends[:, : len(output) // 2] = first + output.reshape(2, -1)
        for level, cells in enumerate(terms):
            levels[level].append(first + cells)
        first += len(owners)
    joined = [np.concatenate(cells, axis=1) for cells in levels.values()]
    return Contraction(widths, np.concatenate(fill), joined, outputs.reshape(len(outputs), -1))


def _word_states(block: Block, width: int, parameters: Tensor) -> Tensor:
    """Shape (words, 2**width), after the ancillas are post-selected."""
    matrix, constants = map(parameters.new_tensor, block.angle_map(parameters.shape[1]))
    states = state_vectors(block.numbered, width + block.ancillas, parameters @ matrix + constants)
    return states[:, :: 2**block.ancillas].expand(len(parameters), -1)


def simulate_contraction(
    plan: Contraction, ansatz: WordCircuits, parameters: Tensor
) -> tuple[Tensor, Tensor]:
    """Bloch vectors (chunks, 3), and the share of shots that post-selection keeps (chunks,)."""

    def cells(indices: Indices) -> Tensor:
        return torch.from_numpy(indices).to(parameters.device)

    states = [
        _word_states(ansatz.blocks[width], width, parameters[rows]).ravel()
        for width, rows in plan.widths.items()
    ]
    buffer = torch.cat([states[0].new_zeros(1), *states]).index_select(0, cells(plan.fill))
    for level in plan.levels:
        written, functor, argument = cells(level)
        terms = buffer.index_select(0, functor) * buffer.index_select(0, argument)
        buffer = buffer.index_add(0, written, terms)
    output = buffer[plan.outputs]
    kept = (output.conj() * output).real.sum(1)
    return bloch_vectors(output, 0) / kept[:, None].clamp_min(1e-30), kept
