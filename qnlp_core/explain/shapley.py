"""Shapley values (Shapley 1953): each player's gain on joining, averaged over all orders."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from qnlp_core.circuits.gates import Floats
from qnlp_core.errors import TextError
from qnlp_core.explain.draws import fixed_orders
from qnlp_core.models.chunk_model import ChunkModel
from qnlp_core.models.head import HeadInput

MAX_EXACT = 10  # players for which every subset is scored
MAX_SAMPLED = 150
_SAMPLED_SUBSETS = 1024


@dataclass(frozen=True)
class Attributions:
    """`baseline + values.sum(0)` is the score of each class, exactly, even where sampled."""

    values: Floats  # (players, classes)
    baseline: Floats  # (classes,): the score with no player
    errors: Floats | None = None  # standard errors, where the orders were sampled


def shapley_values(
    score: Callable[[Floats], Floats], players: int, sampled: int = _SAMPLED_SUBSETS
) -> Attributions:
    """`score` maps rows of 0 and 1, shape (subsets, players), to scores (subsets, classes).

    Above MAX_EXACT players, about `sampled` subsets are scored, along fixed random orders.
    """
    if players <= MAX_EXACT:
        subsets = (np.arange(2**players)[:, None] >> np.arange(players) & 1).astype(float)
        scores, sizes = score(subsets), subsets.sum(1).astype(int)
        # A coalition of k others has weight k! (n - 1 - k)! / n!
        weight = np.array([*(1 / (players * math.comb(players - 1, k)) for k in range(players)), 0])
        signed = subsets * weight[sizes - 1, None] - (1 - subsets) * weight[sizes, None]
        return Attributions(signed.T @ scores, scores[0])
    ranks = fixed_orders(max(4, sampled // players // 2), players)
    ranks = np.concatenate([ranks, players - 1 - ranks])  # each order, and its reverse
    subsets = (ranks[:, None] < np.arange(players + 1)[:, None]).astype(float)
    scores = score(subsets.reshape(-1, players)).reshape(len(ranks), players + 1, -1)
    gains = np.take_along_axis(np.diff(scores, axis=1), ranks[..., None], axis=1)
    pairs = gains.reshape(2, -1, *gains.shape[1:]).mean(0)
    return Attributions(pairs.mean(0), scores[0, 0], pairs.std(0, ddof=1) / math.sqrt(len(pairs)))


def chunk_attributions(model: ChunkModel, head_input: HeadInput) -> Attributions:
    """The chunks' Shapley values for one sentence, against the sentence with every chunk masked."""

    def score(subsets: Floats) -> Floats:
        return (
            model.scores(
                head_input.varied(present=head_input.present * head_input.bloch.new_tensor(subsets))
            )
            .cpu()
            .numpy()
        )

    chunks = head_input.types.shape[1]
    closed = model.head.shapley(head_input)
    if closed is not None:
        return Attributions(
            model.calibration.in_score_units(closed[0]).cpu().numpy(),
            score(np.zeros((1, chunks)))[0],
        )
    if chunks > MAX_SAMPLED:
        raise TextError(
            f"The sentence has {chunks} chunks, and {model.name} explains at most {MAX_SAMPLED}."
        )
    return shapley_values(score, chunks)


def strongest(attributions: Sequence[float], count: int) -> list[int]:
    """The places of the largest attributions, in order. Rounding keeps ties the same everywhere."""
    return sorted(np.argsort(-np.abs(attributions).round(9), kind="stable")[:count].tolist())
