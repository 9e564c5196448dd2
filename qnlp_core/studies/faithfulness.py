"""Do the attributions predict what the model does when its input is changed?"""

import copy
from collections.abc import Callable, Sequence

import numpy as np
import pandas as pd
import torch

from qnlp_core.circuits.gates import Floats
from qnlp_core.explain.attention import attention_attribution
from qnlp_core.explain.edits import rescore
from qnlp_core.explain.interventions import FAMILIES, PHRASE_FAMILIES, BlochScale, Deletion
from qnlp_core.explain.invariance import no_influence, rewrite_discrepancy
from qnlp_core.explain.reading import Reading, TextReading
from qnlp_core.explain.responses import Responses, metrics_table, respond_each
from qnlp_core.models.chunk_model import ChunkModel
from qnlp_core.progress import Progress, quiet
from qnlp_core.studies.tables import Tables

_SHARES = (0.2, 0.4, 0.6, 0.8)


def untrained(model: ChunkModel) -> ChunkModel:
    """The same reader and architecture, with every weight as it was before training."""
    fresh, settings = copy.copy(model), model.settings
    with torch.random.fork_rng():
        torch.manual_seed(0)
        fresh.network = settings.untrained(model.classes).double().eval().requires_grad_(False)
    fresh.ansatz, fresh.head = fresh.network.ansatz, fresh.network.head
    return fresh


def top_against_random(deletions: Responses) -> pd.DataFrame:
    """The fall in probability, for verdicts other than neutral with 3 chunks or more."""
    frame = pd.DataFrame(
        {"sentence": case.sentence, "attribution": attribution, "fall": whole - without}
        for case, attribution, (without, whole) in zip(
            deletions.cases, deletions.attributions, deletions.probabilities, strict=True
        )
        if len(case.reading.texts) >= 3 and case.reading.model.classes[case.target] != "neutral"
    )
    if frame.empty:
        return pd.DataFrame([{"sentences": 0}])
    groups = frame.groupby("sentence")
    top, random = frame["fall"][groups["attribution"].idxmax()].mean(), groups["fall"].mean().mean()
    return pd.DataFrame(
        [
            {
                "sentences": len(groups),
                "top chunk": top,
                "random chunk": random,
                "ratio": top / random,
            }
        ]
    )


def comprehensiveness_and_sufficiency(readings: Sequence[Reading]) -> pd.DataFrame:
    """The mean fall in probability with the top 20 to 80% of chunks deleted, or kept alone.

    After DeYoung et al. (2020). The text is edited and parsed again.
    """
    rng = np.random.default_rng(0)
    readings = [reading for reading in readings if len(reading.bloch) > 1]
    rankers: dict[str, Callable[[Reading], Floats]] = {
        "Shapley": lambda r: r.chunk_attributions.values[:, r.verdict_index],
        "the paper's a_t": lambda r: attention_attribution(r, r.verdict_index).sum(1),
        "random": lambda r: rng.random(len(r.bloch)),
    }
    rows = []
    for name, rank in rankers.items():
        edits = []
        for reading in readings:
            order = tuple(np.argsort(-rank(reading)).tolist())
            for share in _SHARES:
                count = int(np.clip(round(share * len(order)), 1, len(order) - 1))
                edits += [
                    (reading, kind, Deletion().apply(reading, gone, -1))
                    for kind, gone in (
                        ("comprehensiveness", order[:count]),
                        ("sufficiency", order[count:]),
                    )
                ]
        falls = []
        if edits:
            after = rescore([(reading, text) for reading, _, text in edits])
            falls = [
                (kind, r.probabilities[r.verdict_index] - p[r.verdict_index])
                for (r, kind, _), p in zip(edits, after.probabilities, strict=True)
            ]
        means = pd.DataFrame(falls, columns=["kind", "fall"]).groupby("kind")["fall"].mean()
        rows.append({"order": name, **means})
    return pd.DataFrame(rows)


def family_responses(
    readings: Sequence[TextReading], progress: Progress = quiet
) -> dict[str, Responses]:
    responses = {}
    for done, (name, family) in enumerate(FAMILIES.items()):
        progress("Intervening", done, len(FAMILIES))
        responses[name] = respond_each(family, readings)
    return responses


def faithfulness_tables(readings: Sequence[Reading], progress: Progress = quiet) -> Tables:
    responses, fresh = family_responses(readings, progress), untrained(readings[0].model)
    control = respond_each(
        BlochScale(), [Reading.exact(fresh, reading.sentence) for reading in readings]
    )
    return {
        "DC, PR and MVR by family": metrics_table(
            [r for r in responses.values() if r.cases], len(readings)
        ),
        "DC, PR and MVR for every phrase": metrics_table(
            [respond_each(family, readings) for family in PHRASE_FAMILIES.values()], len(readings)
        ),
        "Sanity check: Bloch scaling on an untrained model": metrics_table(
            [control], len(readings)
        ),
        "Deleting the top chunk against a random one": top_against_random(responses[Deletion.name]),
        (
            "Comprehensiveness (high is good) and sufficiency (low is good)"
        ): comprehensiveness_and_sufficiency(readings),
        "Rewrites that should change nothing": rewrite_discrepancy(readings),
        "No influence": pd.DataFrame(
            [{"largest effect of a masked chunk": max(map(no_influence, readings))}]
        ),
    }
