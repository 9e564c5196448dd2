"""The training loop. The same seed gives the same weights, with or without a kill on the way."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import torch
from safetensors.torch import load_file, save
from torch import Tensor, nn

from qnlp_core.circuits.tree_simulator import Indices, TreeTrace
from qnlp_core.errors import OptionError
from qnlp_core.files.atomic import write_bytes
from qnlp_core.language.chunks import Sentence
from qnlp_core.models.head import HeadInput
from qnlp_core.models.network import Batch, Network
from qnlp_core.models.tree_ansatz import ENTANGLES
from qnlp_core.training.phrases import Heights
from qnlp_core.training.recipe import Schedule

_HINT = 0.2
_HALF_A_GATE = 0.5  # radians
_WORD_SHARE = 0.5  # of the phrase weight, for single words
_FULL_POLARITY = 3.0  # a lead of good over bad that puts a chunk three quarters of the way up


@dataclass(frozen=True)
class Examples:
    sentences: Sequence[Sentence]
    targets: Tensor  # (rows, classes): each row's class probabilities, times the row's weight
    rates: Tensor  # (rows,): how often a row comes up in an epoch, on average
    heights: Sequence[Heights] | None
    real: int  # how many of the first rows come from the files, and are not made up


def _polarity_loss(
    network: Network, head_input: HeadInput, targets: Tensor, polarity: Tensor
) -> Tensor:
    """Put good news at +z. Nothing else fixes the sphere's rotation: a head can read any direction.

    From the first update the summed z must hint at the label. Then each chunk's z is pulled
    towards what the head makes of that chunk.
    """
    heights = head_input.bloch[..., 2]
    hint = 2 * heights.sum(1, keepdim=True) * polarity - polarity.abs()
    loss = _HINT * nn.functional.cross_entropy(hint, targets)
    with torch.no_grad():
        attributions = network.head.shapley(head_input)
    if attributions is not None:
        wanted = (attributions @ polarity / _FULL_POLARITY).tanh()
        loss = loss + ((heights - wanted).square() * head_input.present).sum(1).mean()
    return loss


def _phrase_loss(trace: TreeTrace, heights: Sequence[Heights]) -> Tensor:
    """The mean squared error of z, over the words and over the steps that have a target."""
    words, steps = (
        trace.words.new_tensor(np.concatenate(part)) for part in zip(*heights, strict=True)
    )
    known = ~steps.isnan()
    errors = (trace.steps[known, 2] - steps[known]).square()
    word_errors = (trace.words[:, 2] - words).square()
    return errors.sum() / max(1, len(errors)) + _WORD_SHARE * word_errors.mean()


def _entanglers(trace: TreeTrace) -> Tensor:
    """A smooth count of a step's entangling gates, which are most of a circuit's price."""
    sizes = trace.angles[:, ENTANGLES].abs()
    return (sizes / (sizes + _HALF_A_GATE)).sum() / max(1, len(sizes))


def _loss(
    network: Network,
    examples: Examples,
    rows: Indices,
    batch: Batch,
    schedule: Schedule,
    polarity: Tensor | None,
    done: float,
) -> Tensor:
    """`done` is the share of the training that is over."""
    trace = network.ansatz.trace(batch.encoded)
    head_input = batch.layout.head_input(trace.roots) if trace else network.head_input(batch)
    targets = examples.targets[rows].to(head_input.bloch.device)
    scores = network.head.training_scores(head_input, done)
    loss = nn.functional.cross_entropy(scores * schedule.sharpen, targets)
    if network.second:  # it reads the vectors, but has no say in them
        opinions = network.second(replace(head_input, bloch=head_input.bloch.detach()))
        loss = loss + nn.functional.cross_entropy(opinions, targets)
    if trace and examples.heights:
        heights = [examples.heights[row] for row in rows]
        loss = loss + schedule.phrase_weight * _phrase_loss(trace, heights)
    if trace and schedule.entangler_penalty:
        # It sets in late, so that every word has first had the chance to reach the root.
        onset = min(max(4 * done - 1, 0), 1)
        loss = loss + onset * schedule.entangler_penalty * _entanglers(trace)
    if polarity is not None and schedule.polarity_weight:
        pull = _polarity_loss(network, head_input, targets, polarity.to(targets.device))
        loss = loss + schedule.polarity_weight * pull
    return loss + schedule.pair_penalty * network.head.interaction(head_input)


def _save(
    path: Path, network: Network, optimiser: torch.optim.Optimizer, extra: dict[str, Tensor]
) -> None:
    tensors = {f"network/{name}": value for name, value in network.state_dict().items()}
    for index, state in optimiser.state_dict()["state"].items():
        tensors |= {f"optimiser/{index}/{name}": value for name, value in state.items()}
    write_bytes(path, save({name: value.contiguous() for name, value in (tensors | extra).items()}))


def _part(tensors: dict[str, Tensor], prefix: str) -> dict[str, Tensor]:
    return {k.removeprefix(prefix): v for k, v in tensors.items() if k.startswith(prefix)}


def _restore(path: Path, network: Network, optimiser: torch.optim.Optimizer) -> dict[str, Tensor]:
    tensors = load_file(path)
    network.load_state_dict(_part(tensors, "network/"))
    saved = optimiser.state_dict()
    for name, value in _part(tensors, "optimiser/").items():
        index, field = name.split("/")
        saved["state"].setdefault(int(index), {})[field] = value
    optimiser.load_state_dict(saved)
    return {name: value for name, value in tensors.items() if name.startswith(("best", "epoch"))}


def fit(
    network: Network,
    examples: Examples,
    schedule: Schedule,
    polarity: Tensor | None,
    dev_score: Callable[[], float],
    checkpoint: Path,
    progress: Callable[[int, float], None],
) -> None:
    """Train in place. `polarity` gives each class +1, 0 or -1, if they have a direction."""
    weights = list(network.parameters())
    readers = [p for name, p in network.named_parameters() if not name.startswith("ansatz.")]
    decay = schedule.weight_decay if schedule.head_decays else 0.0
    groups: list[dict[str, object]] = [
        {"params": network.ansatz.parameters()},
        {"params": readers, "weight_decay": decay},
    ]
    optimiser = torch.optim.AdamW(groups, weight_decay=schedule.weight_decay, fused=True)
    standing = {"epoch": torch.tensor(0), "best": torch.tensor(-1.0)}
    if checkpoint.exists():
        standing = _restore(checkpoint, network, optimiser)
    pick, rates = network.picker(examples.sentences), examples.rates.numpy()
    rates = rates * max(1, schedule.min_steps * schedule.batch / (schedule.epochs * rates.sum()))
    for epoch in range(int(standing["epoch"]), schedule.epochs):
        rng = np.random.default_rng([schedule.seed, epoch])
        torch.manual_seed(int(rng.integers(2**31)))
        repeats = (rates + rng.random(len(rates))).astype(int)
        order = rng.permutation(np.repeat(np.arange(len(repeats)), repeats))
        network.train()
        for first in range(0, len(order), schedule.batch):
            done = (epoch + first / len(order)) / schedule.epochs
            rate = min(0.02 + done / 0.03, 1) * (1 + math.cos(math.pi * done)) / 2
            for group, factor in zip(optimiser.param_groups, (1, schedule.head_rate), strict=True):
                group["lr"] = schedule.learning_rate * rate * factor
            rows = order[first : first + schedule.batch]
            loss = _loss(network, examples, rows, pick(rows), schedule, polarity, done)
            if not loss.isfinite():
                raise OptionError("Training diverged. Try a lower learning_rate.")
            optimiser.zero_grad()
            loss.backward()
            nn.utils.clip_grad_norm_(weights, 1.0, foreach=True)
            optimiser.step()
        network.eval()
        with torch.no_grad():
            score = dev_score()
        if schedule.keep_best and score >= standing["best"]:
            standing["best"] = torch.tensor(score)
            standing |= {f"best/{k}": v.clone() for k, v in network.state_dict().items()}
        standing["epoch"] = torch.tensor(epoch + 1)
        _save(checkpoint, network, optimiser, standing)
        progress(epoch + 1, score)
    if schedule.keep_best:
        network.load_state_dict(_part(standing, "best/"))
    network.eval()
