"""Computing a record again from the chunks that it stores."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cache

from qnlp_core.audit.records import Stored
from qnlp_core.audit.store import find_bundle
from qnlp_core.backends.options import EXACT
from qnlp_core.errors import LensError
from qnlp_core.explain.explainer import build_explanation
from qnlp_core.explain.reading import Reading
from qnlp_core.explain.record import Explanation
from qnlp_core.language.chunks import Sentence
from qnlp_core.language.reader import READER_VERSION
from qnlp_core.language.text import has_words
from qnlp_core.models.chunk_model import ChunkModel
from qnlp_core.models.loading import load_chunk_model

TOLERANCE = 1e-6


@dataclass(frozen=True)
class Outcome:
    differences: list[str] = field(default_factory=list)  # any of these fails it
    notes: list[str] = field(default_factory=list)


def _differences(stored: object, computed: object, place: str) -> Iterator[str]:
    if isinstance(stored, dict) and isinstance(computed, dict) and stored.keys() == computed.keys():
        for key in stored:
            yield from _differences(stored[key], computed[key], f"{place}.{key}".lstrip("."))
    elif isinstance(stored, list) and isinstance(computed, list) and len(stored) == len(computed):
        for at, (ours, theirs) in enumerate(zip(stored, computed, strict=True)):
            yield from _differences(ours, theirs, f"{place}[{at}]")
    elif stored != computed and not (
        isinstance(stored, float)
        and isinstance(computed, float)
        and abs(stored - computed) <= TOLERANCE
    ):
        yield f"{place}: the record has {stored!r:.120}, but it computes to {computed!r:.120}."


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
    elif shots and not len(shots.counts) == len(shots.shots) == len(record.chunks):
        yield "measurement: the counts do not fit the chunks."
    elif shots and any(
        not 0 <= sum(pair) <= taken > 0
        for pairs, row in zip(shots.counts, shots.shots, strict=True)
        for pair, taken in zip(pairs, row, strict=True)
    ):
        yield "measurement: there are more counts than shots."


def verify_record(record: Explanation, model: ChunkModel) -> Outcome:
    sentence = record.sentence()
    faults = [*_text_mismatches(sentence), *_shots_mismatches(record)]
    if faults:
        return Outcome(faults)
    today = model.reader.read(record.text)
    # Under one reader the words follow from the text by rule alone; only the parse can waver.
    keys = [[(word.key, word.unknown) for word in s.words] for s in (sentence, today)]
    if record.reader >= READER_VERSION and keys[0] != keys[1]:
        faults.append("chunks: the stored words are not what the model reads in this text.")
    again = build_explanation(
        Reading.exact(model, sentence), record.score.target, record.backend, record.measurement
    )
    stored, computed = (r.model_dump(mode="json", exclude={"reader"}) for r in (record, again))
    faults += _differences(stored, computed, "")
    if today == sentence:
        return Outcome(faults)
    cuts = " | ".join(today.text_of(chunk) for chunk in today.chunks)
    return Outcome(faults, [f"Today's parser reads this text differently: {cuts}"])


def verify(stored: Stored, offered: str | None = None) -> Outcome:
    """`offered` is a bundle to try beside the shipped and the kept ones."""
    model_for = cache(lambda sha256: load_chunk_model(find_bundle(sha256, offered)))
    outcome = Outcome(list(stored.problems))
    for number, record in enumerate(stored.records, 1):
        try:
            found = verify_record(record, model_for(record.model.sha256))
        except LensError as error:
            found = Outcome([str(error)])
        outcome.differences.extend(f"Record {number}: {line}" for line in found.differences)
        outcome.notes.extend(f"Record {number}: {line}" for line in found.notes)
    return outcome
