"""Axis ablation (Section 5B). One rule scores the whole vectors and the masked ones alike."""

import torch

from qnlp_core.circuits.gates import Floats
from qnlp_core.frozen import Frozen
from qnlp_core.models.chunk_model import ChunkModel
from qnlp_core.models.head import HeadInput


class AxisAblation(Frozen):
    comp: float
    suff_gap: float
    # The paper's forms miss a flip to another confident class. These follow the verdict's class.
    class_comp: float
    class_suff_gap: float
    label_without: str
    label_alone: str


def comp(whole: Floats, without_axis: Floats) -> float:
    """(p_max - p_max with the axis removed)+"""
    return max(0.0, whole.max() - without_axis.max())


def suff_gap(whole: Floats, axis_alone: Floats) -> float:
    """(p_max - p_max with only the axis kept)+"""
    return max(0.0, whole.max() - axis_alone.max())


def ablate_axes(model: ChunkModel, head_input: HeadInput) -> dict[str, AxisAblation]:
    alone = torch.eye(3).to(head_input.bloch)
    masks = torch.cat([torch.ones_like(alone[:1]), 1 - alone, alone])
    whole, *masked = (
        model.calibration.scores(model.head.masked(head_input, masks)).softmax(1).cpu().numpy()
    )
    decide = model.calibration.decide
    label = decide(whole)
    return {
        name: AxisAblation(
            comp=comp(whole, without),
            suff_gap=suff_gap(whole, only),
            class_comp=whole[label] - without[label],
            class_suff_gap=whole[label] - only[label],
            label_without=model.classes[decide(without)],
            label_alone=model.classes[decide(only)],
        )
        for name, without, only in zip("xyz", masked[:3], masked[3:], strict=True)
    }
