"""Measuring a trained model for its card. Nothing else in training scores test rows."""

from collections import Counter
from pathlib import Path

import numpy as np
import pandas as pd

from qnlp_core.language.chunks import Sentence
from qnlp_core.models.card import Axis, Card, Failure
from qnlp_core.models.chunk_model import ChunkModel
from qnlp_core.models.drift import profile
from qnlp_core.models.evaluation import evaluate
from qnlp_core.training.phrases import phrase_correlation
from qnlp_core.training.rehearsal import changed_verdicts
from qnlp_core.training.setup import TrainingSetup

_SAMPLE = 3000
_WEAK = 0.3  # an axis with no stronger correlation than this is left unnamed


def _properties(model: ChunkModel, sentences: list[Sentence]) -> dict[tuple[str, str], list[float]]:
    """For each chunk, things that an axis might track, keyed by the names of their two ends."""
    chunks = [chunk for sentence in sentences for chunk in sentence.chunks]
    alone = model.sentence_scores([Sentence("", (chunk,)) for chunk in chunks])
    score = dict(zip(model.classes, alone.T, strict=True))
    found = {(f"not {name}", name): list(values) for name, values in score.items()}
    if {"positive", "negative"} <= set(score):
        found = {("bad news", "good news"): list(score["positive"] - score["negative"])}
        if "neutral" in score:
            found["news", "plain fact"] = list(score["neutral"])
    labels = [Counter(word.label for word in chunk.words) for chunk in chunks]
    return found | {
        ("falling", "rising"): [count["UP"] - count["DOWN"] for count in labels],
        ("no numbers", "numbers"): [sum(w.rule == "number" for w in c.words) for c in chunks],
        ("phrase", "clause"): [chunk.type == "S" for chunk in chunks],
        ("short", "long"): [len(chunk.words) for chunk in chunks],
    }


def measure_axes(model: ChunkModel, texts: list[str]) -> dict[str, Axis]:
    """Name each axis after the property of a chunk that it correlates with most, each used once."""
    sentences = [s for s in model.reader.read_all(texts) if isinstance(s, Sentence)]
    head_input = model.head_input(sentences)
    bloch = head_input.bloch[head_input.present > 0].numpy()
    properties = {k: v for k, v in _properties(model, sentences).items() if np.std(v) > 0}
    strengths = {
        (name, ends): np.corrcoef(values, column)[0, 1]
        for name, values in zip("xyz", bloch.T, strict=True)
        for ends, column in properties.items()
        if values.std() > 0
    }
    axes: dict[str, Axis] = {}
    named = set()
    for (name, ends), strength in sorted(strengths.items(), key=lambda item: -abs(item[1])):
        if abs(strength) >= _WEAK and name not in axes and ends not in named:
            low, high = ends if strength > 0 else ends[::-1]
            axes[name] = Axis(low=low, high=high, correlation=abs(strength))
            named.add(ends)
    return dict(sorted(axes.items()))


def _sample(rows: pd.DataFrame) -> list[str]:
    return list(rows["text"].sample(min(len(rows), _SAMPLE), random_state=0))


def _phrase_correlations(model: ChunkModel, setup: TrainingSetup) -> dict[str, float]:
    """On the dev rows of the files that set the bar for review."""
    found = {}
    if setup.teacher and setup.examples.heights:
        for source, rows in setup.dev[setup.calibrating].groupby("source"):
            r = phrase_correlation(model, list(rows["sentence"]), setup.teacher)
            found[Path(setup.recipe.data[source].file).name] = r
    return {name: r for name, r in found.items() if r is not None}


def describe(model: ChunkModel, setup: TrainingSetup) -> Card:
    recipe, data = setup.recipe, setup.data
    held_out = data.rows[data.rows["split"] != "train"].groupby(["source", "split"])
    facts: dict[str, object] = {
        "scores": [
            evaluate(model, rows).score(Path(recipe.data[source].file).name, split)
            for (source, split), rows in held_out
        ],
        "axes": measure_axes(model, _sample(setup.dev)),
        "phrase_correlation": _phrase_correlations(model, setup),
        # Drift is measured from the rows that set the bars for review, which fit only their like.
        "profile": profile(model.verdicts(_sample(setup.dev[setup.calibrating])), model.classes),
    }
    if data.behaviour is not None:
        outcome = evaluate(model, data.behaviour)
        correct = pd.Series(outcome.correct, outcome.results.index)
        by_kind = correct.groupby(data.behaviour["kind"], sort=False).mean().to_dict()
        facts["behaviour"] = {"all": correct.mean(), **by_kind}
        wrong = outcome.results[~outcome.correct][["text", "label", "predicted"]]
        facts["failures"] = [Failure(**row) for row in wrong.to_dict("records")]
    if setup.start and setup.start.classes == model.classes and not setup.teacher:
        facts |= changed_verdicts(setup.start, model, data)
    return Card.model_validate(model.card.model_dump() | facts)
