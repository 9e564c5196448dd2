"""Computing one record again: from its text, and from its counts if it was made from shots."""

import json
from collections.abc import Iterator

import numpy as np
import scipy

from qnlp_core.audit.comparison import CheckResult, compare
from qnlp_core.audit.format1 import as_written
from qnlp_core.backends.options import EXACT, is_noiseless
from qnlp_core.errors import TextError
from qnlp_core.explain.explainer import build_explanation
from qnlp_core.explain.reading import Reading, TextReading, exact_reading
from qnlp_core.explain.record import Explanation, ShotRecord
from qnlp_core.language.chunks import Sentence
from qnlp_core.language.reader import READER_VERSION
from qnlp_core.language.text import has_words
from qnlp_core.models.classifier import Classifier

_IMPOSSIBLE = 1e-10  # the chance under which counts cannot have come from the exact state


def _text_mismatches(sentence: Sentence) -> Iterator[str]:
    """The words must be the text's own, in order, and leave no letter or digit out."""
    text, at = sentence.text, 0
    for word in sentence.words:
        if not at <= word.start < word.end <= len(text) or text[word.start : word.end] != word.text:
            yield f"text: it does not have the stored word {word.text!r} at {word.start}."
            return
        if has_words(text[at : word.start]):
            yield f"text: no chunk covers {text[at : word.start]!r:.80}."
        at = word.end
    if has_words(text[at:]):
        yield f"text: no chunk covers {text[at:]!r:.80}."


def _shots_mismatches(record: Explanation) -> Iterator[str]:
    shots = record.measurement
    if (shots is None) != (record.backend == EXACT):
        yield f"backend: {record.backend!r} does not fit the record's counts."
    elif shots and not 0 < len(shots.counts) == len(shots.shots) == len(record.chunks):
        yield "measurement: the counts do not fit the chunks."
    elif shots and (np.sum(shots.counts, -1) > shots.shots).any():
        yield "measurement: there are more counts than shots."
    elif shots and not shots.missing and not np.any(shots.shots, axis=1).all():
        yield "measurement: a chunk has no shots."


def _could_be_drawn(shots: ShotRecord, exact: Reading) -> bool:
    """Whether every basis's counts pass a two-sided binomial test against the exact vector."""
    counts = np.array(shots.counts, dtype=float)
    chances = ((1 + exact.bloch[..., None] * [1, -1]) / 2).clip(1e-9, 1 - 1e-9)
    at_least = scipy.special.betainc(counts.clip(1), counts[..., ::-1] + 1, chances)
    return not any(shots.readout_error) and bool((at_least[counts > 0] > _IMPOSSIBLE).all())


def _check_counts(record: Explanation, exact: TextReading) -> CheckResult:
    if record.measurement is None:
        return CheckResult()
    if is_noiseless(record.backend) and not _could_be_drawn(record.measurement, exact.chunked):
        return CheckResult(
            [f"measurement: these circuits cannot give such counts on {record.backend}."]
        )
    label = exact.model.classes[exact.verdict_index]
    contrast = "also" if label == record.label else f"not {record.label} but"
    return CheckResult(
        notes=[
            f"Its counts and cost are taken as stored: nothing shows that they came from "
            f"{record.backend}. With exact circuits the verdict is {contrast} {label}."
        ]
    )


def _keys(sentence: Sentence) -> list[tuple[object, ...]]:
    return [(word.start, word.end, word.key, word.unknown) for word in sentence.words]


def _check_other_reading(record: Explanation, today: TextReading) -> CheckResult:
    """For a record whose chunks are not those that the model reads in its text today.

    Only an older reader's words, or a parser that no longer runs, can explain that. A forger could
    claim the first, so it never passes in silence, nor at all where the verdict has changed.
    """
    cuts = " | ".join(" ".join(text.split()) for text in today.texts)
    # No reader before 2 wrote format 2, whatever a record claims.
    older = max(record.reader, record.format) < READER_VERSION
    same_words = _keys(record.sentence()) == _keys(today.sentence)
    label = today.model.classes[today.verdict_index]
    verdict = f"{label}, {today.probabilities[today.verdict_index]:.1%}"
    # No reader makes a chunk longer than the model's limit.
    longest = max(len(chunk.words) for chunk in record.chunks)
    if older and not same_words and longest <= today.chunked.model.reader.max_words:
        cause = f"It says that an older reader ({record.reader}) made it, and today's reads"
    elif today.model.bundle.stand_in and same_words:
        cause = "The model's own parser cannot be run here, and this release's reads"
    else:
        found = f"The stored ones are not what the model reads in this text: {cuts} ({verdict})."
        return CheckResult([f"chunks: {found}"])
    line = f"{cause} its text differently: {cuts}. Today's verdict is {verdict}"
    if label == record.label:
        return CheckResult(
            notes=[f"{line}. Its numbers were checked against its stored chunks only."]
        )
    return CheckResult([f"{line}, so its verdict of {record.label} cannot be confirmed."])


def verify_record(record: Explanation, model: Classifier) -> CheckResult:
    """Whether the model with the record's hash gives this record, of any format, for its text."""
    if record.reader > READER_VERSION:
        return CheckResult([f"reader: {record.reader} is a newer release's. Upgrade QNLP Lens."])
    misread = _text_mismatches(record.sentence()) if record.chunks else ()
    if faults := [*misread, *_shots_mismatches(record)]:
        return CheckResult(faults)
    (sentence,) = model.read_all([record.text], [record.about])
    if isinstance(sentence, TextError):
        return CheckResult([f"text: the model gives it no verdict. {sentence}"])
    reading, outcome = exact_reading(model, sentence), CheckResult()
    if record.chunks and record.sentence() != sentence:
        outcome = _check_other_reading(record, reading)
        if outcome.differences:
            return outcome
        reading = exact_reading(model, record.sentence())
    outcome.add(_check_counts(record, reading))
    again = build_explanation(reading, record.score.target, record.backend, record.measurement)
    if record.format == 1:
        again = as_written(record, again, reading.chunked)
    # A name lies outside the hash, which alone identifies the model.
    named = again.model.model_copy(update={"name": record.model.name})
    again = again.model_copy(update={"reader": record.reader, "model": named})
    outcome.add(compare(json.loads(record.to_json()), json.loads(again.to_json()), model.classes))
    return outcome
