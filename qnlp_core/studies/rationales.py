"""Word attributions against the phrases that people marked, and against deleting those words.

Every method ranks the same words, those that our model reads, in the same sentences.
"""

import json
import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd

from qnlp_core.circuits.gates import Floats
from qnlp_core.errors import FileError
from qnlp_core.explain.edits import rescore, tidily_edited
from qnlp_core.explain.phrases import Span
from qnlp_core.explain.reading import TextReading, read_texts
from qnlp_core.models.classifier import Classifier
from qnlp_core.models.polarity import is_neutral
from qnlp_core.models.scoring import interval, resamples
from qnlp_core.progress import Progress, quiet
from qnlp_core.studies.tables import Tables

_DELETED = {"top word": 0.0, "top 20%": 0.2}  # shares of the words, rounded up to at least one
Method = Callable[[TextReading], Floats]  # an attribution for each word, for the reading's verdict


class Marked(NamedTuple):
    reading: TextReading
    spans: list[Span]

    @property
    def inside(self) -> list[bool]:
        """For each word, whether it lies in a marked phrase, even in part."""
        words = self.reading.sentence.words
        return [any(w.start < end and start < w.end for start, end in self.spans) for w in words]


@dataclass(frozen=True)
class Explained:
    """A model, and the methods that explain it."""

    name: str
    # The probabilities of some texts, each of which comes with the reading that it was made from.
    probabilities: Callable[[Sequence[tuple[TextReading, str]]], Floats]
    methods: Mapping[str, Method]


def _spans(number: int, cell: str) -> list[Span]:
    try:
        return [(int(start), int(end)) for start, end in json.loads(cell)]
    except (ValueError, TypeError) as error:
        raise FileError(f"Row {number}: spans must be a list such as [[0, 5], [9, 12]].") from error


def right_verdicts(model: Classifier, rows: pd.DataFrame) -> list[Marked]:
    """The rows with a marked phrase and a label other than neutral, which the model gets right."""
    if "spans" not in rows:
        raise FileError("The file needs a column spans, with the marked phrases' starts and ends.")
    spans = [_spans(number, cell) for number, cell in enumerate(rows["spans"], 1)]
    rows = rows.assign(spans=spans)[[bool(found) for found in spans]]
    rows = rows.loc[[not is_neutral(label) for label in rows["label"]]]
    right = rows[model.predict(rows["text"])["predicted"] == rows["label"]]
    return list(map(Marked, read_texts(model, list(right["text"])), right["spans"]))


def _without_top(reading: TextReading, values: Floats, share: float) -> str:
    words = reading.sentence.words
    top = np.argsort(-values, kind="stable")[: max(1, math.ceil(share * len(words)))]
    return tidily_edited(
        reading.sentence.text, [(words[at].start, words[at].end, "") for at in top]
    )


def _with_interval(name: str, values: Floats) -> dict[str, object]:
    low, high = interval(resamples(len(values)) @ values / len(values)) or (math.nan, math.nan)
    return {name: values.mean(), f"{name}, 95%": f"{low:.2f} to {high:.2f}"}


def score_methods(model: Explained, marked: Sequence[Marked], progress: Progress) -> pd.DataFrame:
    """A row for each method, and one for a random order. The falls are in `model` itself."""
    rng, readings = np.random.default_rng(0), [each.reading for each in marked]
    at_random = {"random": lambda reading: rng.random(len(reading.sentence.words))}
    verdicts = np.arange(len(readings)), [reading.verdict_index for reading in readings]
    whole = model.probabilities([(r, r.sentence.text) for r in readings])[verdicts]
    rows = []
    for name, method in {**model.methods, **at_random}.items():
        values = []
        for reading in readings:
            values.append(method(reading))
            progress(f"{model.name}, {name}", len(values), len(readings))
        hits = [each.inside[int(v.argmax())] for each, v in zip(marked, values, strict=True)]
        row = {"model": model.name, "method": name, "sentences": len(marked)}
        row |= _with_interval("top word marked", np.array(hits, dtype=float))
        for title, share in _DELETED.items():
            edits = [(r, _without_top(r, v, share)) for r, v in zip(readings, values, strict=True)]
            falls = whole - model.probabilities(edits)[verdicts]
            row |= _with_interval(f"fall without {title}", falls)
        rows.append(row)
    return pd.DataFrame(rows)


def rationale_tables(
    model: Classifier,
    rows: pd.DataFrame,
    peer: Explained | None = None,
    most: int | None = None,
    progress: Progress = quiet,
) -> Tables:
    """Our word attributions on all our right verdicts, and then beside a peer's.

    Args:
        model: Our model.
        rows: `text`, `label` and `spans`.
        peer: Another model of the same classes, with its methods.
        most: How many of the sentences that both get right are sampled. All, if None.
        progress: Called as the sentences are explained.
    """
    ours = Explained(
        model.name,
        lambda edits: rescore(edits).probabilities,
        {"word attributions": lambda reading: reading.word_attributions[:, reading.verdict_index]},
    )
    if not (marked := right_verdicts(model, rows)):
        raise FileError(f"{model.name} gets no row right that has a marked phrase.")
    tables = {f"Where {model.name} is right": score_methods(ours, marked, progress)}
    if peer:
        theirs = peer.probabilities([(m.reading, m.reading.sentence.text) for m in marked]).argmax(
            1
        )
        both = [
            m for m, label in zip(marked, theirs, strict=True) if label == m.reading.verdict_index
        ]
        if not both:
            raise FileError(f"{peer.name} gets none of the rows right that {model.name} does.")
        both = [both[at] for at in np.random.default_rng(0).permutation(len(both))[:most]]
        scored = [score_methods(each, both, progress) for each in (ours, peer)]
        tables["Where both models are right"] = pd.concat(scored, ignore_index=True)
    return tables
