"""Exact, batched and differentiable simulation of the tree ansatz, with no state vector.

A state is held as its Pauli expectations: (1, x, y, z) for one qubit, and the 16 products for
the two that meet in a step, which have not met before. Each gate's action on them is derived from
its generator, so all chunks advance together, one level of their trees at a time.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from itertools import product
from typing import NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from qnlp_core.circuits.gates import GENERATORS, PAULI, Gate, kronecker
from qnlp_core.circuits.tree import HEAD, STEP_GATES, WORD_GATES
from qnlp_core.language.chunks import Chunk

Indices = NDArray[np.int64]
Join = Callable[[Tensor, Tensor, Tensor], Tensor]  # head states, dependent states, angles


def runs(starts: Indices, sizes: Indices) -> Indices:
    """The ranges that begin at `starts`, end to end."""
    return np.repeat(starts - (sizes.cumsum() - sizes), sizes) + np.arange(sizes.sum())


@dataclass(frozen=True)
class Forest:
    """The derivations of many chunks, over their words laid end to end."""

    heads: Indices  # by step
    dependents: Indices  # by step
    levels: Indices  # by step; those of one level share no word
    roots: Indices  # by chunk

    @cached_property
    def order(self) -> Indices:
        """The steps, level by level."""
        return np.argsort(self.levels, kind="stable")

    @cached_property
    def places(self) -> Indices:
        """Where each step stands in `order`."""
        return np.argsort(self.order)


def flatten_trees(chunks: Sequence[Chunk]) -> Forest:
    rows: list[int] = []  # flat, which NumPy reads much faster than a list of tuples
    roots, first = [], 0
    for chunk in chunks:
        ready = [0] * len(chunk.words)
        for head, dependent, _ in chunk.steps:
            level = max(ready[head], ready[dependent])
            ready[head] = level + 1
            rows += first + head, first + dependent, level
        roots.append(first + chunk.root)
        first += len(chunk.words)
    heads, dependents, levels = np.array(rows, dtype=np.int64).reshape(-1, 3).T
    return Forest(heads, dependents, levels, np.array(roots, dtype=np.int64))


@cache
def _turns(gates: tuple[Gate, ...], dtype: torch.dtype, device: torch.device) -> Tensor:
    """For each gate the matrix K with dv/d(angle) = K v, on the Pauli expectations v."""
    qubits = 1 + max(qubit for gate in gates for qubit in gate.qubits)
    basis = np.array([kronecker(string) for string in product(PAULI.values(), repeat=qubits)])
    turns = []
    for gate in gates:
        before, after = min(gate.qubits), qubits - 1 - max(gate.qubits)
        generator = kronecker([np.eye(2**before), GENERATORS[gate.name], np.eye(2**after)])
        change = -0.5j * (generator @ basis - basis @ generator)
        turns.append(np.einsum("aij,bji->ab", basis, change).real / 2**qubits)
    return torch.tensor(np.array(turns), dtype=dtype, device=device)


class _Block(torch.autograd.Function):
    """Apply a block's gates to states of shape (4 or 16, n), with angles of shape (gates, n).

    A Pauli rotation is v + sin(a) K v + (1 - cos a) K K v. It is orthogonal, so the backward pass
    undoes the gates one by one and stores nothing, at a third of autograd's cost.
    """

    @staticmethod
    def forward(ctx: torch.autograd.function.FunctionCtx, *inputs: Tensor) -> Tensor:
        state, angles, turns = inputs
        sine, versine = angles.sin(), 1 - angles.cos()
        for turn, s, v in zip(turns, sine, versine, strict=True):
            once = turn @ state
            state = torch.addcmul(state, s, once).addcmul_(v, turn @ once)
        ctx.save_for_backward(state, sine, versine, turns)
        return state

    @staticmethod
    def backward(ctx: torch.autograd.function.FunctionCtx, *grads: Tensor) -> tuple[Tensor, ...]:
        state, sine, versine, turns = ctx.saved_tensors  # type: ignore[attr-defined]
        both = torch.stack([state, grads[0]])
        by_angle = torch.empty_like(sine)
        for at in reversed(range(len(turns))):
            once = turns[at] @ both
            torch.sum(once[0] * both[1], 0, out=by_angle[at])
            both = torch.addcmul(both, sine[at], once, value=-1)
            both.addcmul_(versine[at], turns[at] @ once)
        return both[1], by_angle, None  # type: ignore[return-value]


def _apply(gates: tuple[Gate, ...], state: Tensor, angles: Tensor) -> Tensor:
    by_gate = angles[[gate.slot for gate in gates]]
    return _Block.apply(state, by_gate, _turns(gates, state.dtype, state.device))


def word_states(word_angles: Tensor) -> Tensor:
    """The (1, x, y, z) of each prepared word, shape (4, words), from angles (words, 2)."""
    zero = word_angles.new_tensor([1, 0, 0, 1])[:, None].expand(4, len(word_angles))
    return _apply(WORD_GATES, zero, word_angles.T)


def by_level(forest: Forest, by_step: Tensor) -> Iterator[tuple[Tensor, Tensor, Tensor]]:
    """For each level: its steps' head words, dependent words, and rows of `by_step` as columns."""
    order = forest.order
    sizes = np.bincount(forest.levels).tolist()
    if sizes:
        heads, dependents = (
            torch.from_numpy(words[order]).to(by_step.device).split(sizes)
            for words in (forest.heads, forest.dependents)
        )
        yield from zip(heads, dependents, by_step[order].T.split(sizes, dim=1), strict=True)


class TreeTrace(NamedTuple):
    """The Bloch vectors that the circuits pass through, each of shape (n, 3)."""

    words: Tensor  # as prepared
    steps: Tensor  # the head qubit after each step
    roots: Tensor  # by chunk
    angles: Tensor  # those that the steps ran with, shape (steps, 12)


def climb(forest: Forest, states: Tensor, step_angles: Tensor, join: Join) -> TreeTrace:
    """Go up every tree. `states` has a column for each word, whose last three rows are x, y, z."""
    words, states, joined = states, states.clone(), [states[:, :0]]
    for head, dependent, angles in by_level(forest, step_angles):
        joined.append(join(states.index_select(1, head), states.index_select(1, dependent), angles))
        states.index_copy_(1, head, joined[-1])
    steps = torch.cat(joined, dim=1)[-3:, forest.places]
    return TreeTrace(words[-3:].T, steps.T, states[-3:, forest.roots].T, step_angles)


def run_step(head: Tensor, dependent: Tensor, angles: Tensor) -> Tensor:
    """The head's (1, x, y, z) after a step's gates, from two states of shape (4, steps)."""
    pair = _apply(STEP_GATES, (head[:, None] * dependent).flatten(0, 1), angles)
    # Discarding the dependent keeps the terms in which it has the identity.
    return pair.unflatten(0, (4, 4)).select(1 - HEAD, 0)


def step_channels(step_angles: Tensor) -> Tensor:
    """What each step does to any two states, from angles (steps, 12).

    The shape is (steps, 4, 4, 4): the (1, x, y, z) of the result, of the head, of the dependent.
    """
    steps, basis = len(step_angles), torch.eye(4).to(step_angles)
    heads, dependents = (
        basis.repeat_interleave(4, dim=1).repeat(1, steps),
        basis.repeat(1, 4 * steps),
    )
    images = run_step(heads, dependents, step_angles.T.repeat_interleave(16, dim=1))
    return images.reshape(4, steps, 4, 4).transpose(0, 1)
