"""The paper's own attributions (Section 6), which do not add up to the score."""

import math

import numpy as np
import pandas as pd
import torch

from qnlp_core.circuits.gates import Floats
from qnlp_core.explain.reading import Reading


def attention_attribution(reading: Reading, target: int) -> Floats:
    """a_t = alpha_t <r_t, u>, split by axis: shape (chunks, 3), whose rows sum to a_t."""
    head, head_input = reading.model.head, reading.head_input
    return (
        (head.attention(head_input)[0, :, None] * head_input.bloch[0] * head.readout(target))
        .cpu()
        .numpy()
    )


def top20_share(attributions: Floats) -> float | None:
    """The share of sum |a_t| in the ceil(0.2 T) largest.

    >>> top20_share(np.array([3.0, -1.0]))
    0.75
    """
    sizes = np.sort(np.abs(attributions))[::-1]
    return float(sizes[: math.ceil(len(sizes) / 5)].sum() / sizes.sum()) if sizes.sum() else None


def sparsity(reading: Reading) -> dict[str, float | None]:
    """Top20Share of each kind of attribution, beside the least that it can be."""
    return {
        "a_t": top20_share(attention_attribution(reading, reading.verdict_index).sum(1)),
        "Shapley": top20_share(reading.chunk_attributions.values[:, reading.verdict_index]),
        "if all were equal": top20_share(np.ones(len(reading.bloch))),
    }


def channels(reading: Reading, target: int) -> dict[str, Floats]:
    """For each chunk, the fall in the target's score when one of its channels is switched off.

    The Bloch vector goes to 0, the type embedding to the mean, and the type gate to 0. The last two
    exist only in a head with a type gate.
    """
    head_input = reading.head_input
    keep = 1 - torch.eye(len(reading.bloch)).to(head_input.bloch)
    variants = {"bloch": head_input.varied(bloch=head_input.bloch * keep[..., None])}
    if reading.model.head.has_type_gate:
        variants["ccg"] = head_input.varied(types=head_input.types.where(keep > 0, -1))
        variants["gate"] = head_input.varied(gate=keep)
    return {
        name: reading.scores[target] - reading.model.scores(variant)[:, target].cpu().numpy()
        for name, variant in variants.items()
    }


def paper_attributions(reading: Reading, target: int) -> pd.DataFrame:
    """A row for each chunk: its Shapley value beside a_t, a_t's split by axis, and the channels."""
    by_axis = attention_attribution(reading, target)
    columns = {
        "chunk": reading.texts,
        "shapley": reading.chunk_attributions.values[:, target],
        "a_t": by_axis.sum(1),
        **{f"a_t {axis}": values for axis, values in zip("xyz", by_axis.T, strict=True)},
        **{f"{name} channel": values for name, values in channels(reading, target).items()},
    }
    return pd.DataFrame(columns)
