"""Targets for the arrows inside a circuit: the teacher's reading of each word and phrase alone."""

import zlib
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from torch import Tensor

from qnlp_core.language.chunks import Sentence
from qnlp_core.models.chunk_model import ChunkModel
from qnlp_core.models.polarity import class_polarity
from qnlp_core.training.teacher import TeacherModel, teacher_texts

FULL_HEIGHT = 0.8  # the z of plainly good news, which leaves x and y some room
_CHUNK_FACTOR = 2  # a whole chunk is this much likelier to be read than a phrase inside one


class Heights(NamedTuple):
    """The z wanted of a sentence's words and steps, in order; NaN where there is no target."""

    words: NDArray[np.float32]
    steps: NDArray[np.float32]


class TrainingPhrase(NamedTuple):
    keys: str  # equal for two phrases that a circuit cannot tell apart
    start: int
    end: int
    is_chunk: bool


def phrases_of(sentence: Sentence) -> Iterator[TrainingPhrase]:
    """What each step finishes, in order."""
    for chunk in sentence.chunks:
        words, keys = chunk.words, [word.key for word in chunk.words]
        for first, last in chunk.phrases():
            whole = last - first + 1 == len(keys)
            yield TrainingPhrase(
                " ".join(keys[first : last + 1]), words[first].start, words[last].end, whole
            )


def heights_of(probabilities: Tensor, signs: Tensor) -> list[float]:
    """FULL_HEIGHT times p(good) - p(bad), for each row."""
    return (FULL_HEIGHT * probabilities @ signs).tolist()


def phrase_heights(
    sentences: Sequence[Sentence],
    probabilities: Tensor,
    teacher: TeacherModel,
    signs: Tensor,
    share: float,
) -> list[Heights]:
    """The teacher reads every word, and a phrase with a chance of `share` for each time it occurs.

    The draw is a hash of the phrase, so a larger share keeps the smaller one's phrases. A chunk
    that is its whole sentence takes the sentence's own `probabilities`.
    """
    counts: Counter[str] = Counter()
    asked: dict[str, tuple[str, str]] = {}
    for sentence in sentences:
        asked |= {w.key: (w.key, "") for w in sentence.words if not w.key.startswith("<")}
        for keys, start, end, is_chunk in phrases_of(sentence):
            if keys not in asked and not (is_chunk and len(sentence.chunks) == 1):
                counts[keys] += _CHUNK_FACTOR if is_chunk else 1
                if zlib.crc32(keys.encode()) < share * counts[keys] * 2**32:
                    asked[keys] = sentence.text[start:end], sentence.about or ""
    texts = teacher_texts(pd.DataFrame(asked.values(), columns=["text", "about"]))
    read = dict(zip(asked, heights_of(teacher.logits(texts).softmax(1), signs), strict=True))
    found = []
    for sentence, height in zip(sentences, heights_of(probabilities, signs), strict=True):
        words = [read.get(word.key, 0.0) for word in sentence.words]
        steps = [read.get(phrase.keys, np.nan) for phrase in phrases_of(sentence)]
        if steps and len(sentence.chunks) == 1:
            steps[-1] = height
        found.append(Heights(np.array(words, np.float32), np.array(steps, np.float32)))
    return found


def phrase_correlation(
    model: ChunkModel, sentences: Sequence[Sentence], teacher: TeacherModel
) -> float | None:
    """Pearson's r of z after every step with the teacher's reading of that step's phrase."""
    signs, trace = (
        class_polarity(model.classes),
        model.ansatz.trace(model.network.encode(sentences).encoded),
    )
    if signs is None or trace is None or len(trace.steps) < 2:
        return None
    texts = [s.text[phrase.start : phrase.end] for s in sentences for phrase in phrases_of(s)]
    probabilities = teacher.logits(texts).softmax(1)
    heights = heights_of(probabilities, probabilities.new_tensor(signs))
    return float(np.corrcoef(trace.steps[:, 2].numpy(), heights)[0, 1])
