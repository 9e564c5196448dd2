"""The one path of every change to a text, for any model: edit it, read it again, score it."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from qnlp_core.circuits.gates import Floats
from qnlp_core.explain.reading import TextReading, exact_reading, softmax
from qnlp_core.language.chunks import Sentence
from qnlp_core.models.scoring import Labels

Edit = tuple[int, int, str]  # start, end, and the text to put there

_GAP = "\ud800"  # marks a deletion; no text that a model accepts holds a lone surrogate
_PAUSE = r"(?:[,;:—–]|(?<=\s)-(?=\s))"
_BEFORE = rf"(?<![\s,;:—–])(?:\s|{_PAUSE})*"
# Each pattern matches what a deletion leaves hanging, and gives way to its replacement.
_HANGING = [
    (rf"{_GAP}(?:(?:\s|{_PAUSE})*{_GAP})+", _GAP),
    (rf"\(\s*{_GAP}\s*\)|\[\s*{_GAP}\s*\]|“{_GAP}”|\"{_GAP}\"", _GAP),
    (rf"(?:^[\s.]*|(?<=[.!?।]\s)){_GAP}(?:\s|{_PAUSE}|[.!?।](?!\w))*", ""),
    (rf"{_BEFORE}{_GAP}(?:\s|{_PAUSE})*(?=[.!?)\]”]+(?!\w)|$)", ""),
    (rf"{_BEFORE}{_GAP}(?=\s*{_PAUSE})", ""),
    (rf"(?<=[(\[“]){_GAP}\s*|-{_GAP}(?=\s)|(?<=\s){_GAP}(?:\s+|-(?=\w))|{_GAP}", ""),
]


def edited(text: str, edits: Sequence[Edit]) -> str:
    """The text with each edit made, and nothing else changed. The edits must not overlap."""
    for start, end, replacement in sorted(edits, reverse=True):
        text = text[:start] + replacement + text[end:]
    return text


def tidily_edited(text: str, edits: Sequence[Edit]) -> str:
    """As `edited`, but a deletion takes its spare spaces and punctuation with it.

    >>> tidily_edited("Although demand weakened, sales rose, costs fell.", [(26, 36, "")])
    'Although demand weakened, costs fell.'
    >>> tidily_edited("Sales rose, but costs fell.", [(0, 10, "")])
    'But costs fell.'
    """
    marked = edited(text, [(start, end, new or _GAP) for start, end, new in edits])
    lost_its_capital = marked.lstrip().startswith(_GAP) and text.lstrip()[:1].isupper()
    for pattern, replacement in _HANGING:
        marked = re.sub(pattern, replacement, marked)
    return marked[:1].upper() + marked[1:] if lost_its_capital else marked


@dataclass(frozen=True)
class Rescored:
    """What a model makes of some edited texts."""

    originals: Sequence[TextReading]
    sentences: list[
        Sentence | None
    ]  # None where an edit left no words, or not the name asked about
    scores: Floats  # (texts, classes): the baseline, where nothing can be read

    @property
    def readable(self) -> list[int]:
        return [at for at, sentence in enumerate(self.sentences) if sentence]

    @property
    def probabilities(self) -> Floats:
        return softmax(self.scores)

    @property
    def verdict_indices(self) -> Labels:
        return self.originals[0].model.calibration.decide_all(self.probabilities)

    def reading(self, at: int) -> TextReading | None:
        """The whole reading of one edited text, to explain it."""
        sentence = self.sentences[at]
        return exact_reading(self.originals[at].model, sentence) if sentence else None


def rescore(changes: Sequence[tuple[TextReading, str]]) -> Rescored:
    """Read and score edited texts in one batch. Each comes with the reading that it was made from.

    There must be at least one, and all the readings must be by one model.
    """
    originals, texts = zip(*changes, strict=True)
    model = originals[0].model
    read = model.read_all(texts, [original.sentence.about for original in originals])
    sentences = [sentence if isinstance(sentence, Sentence) else None for sentence in read]
    scored = iter(model.sentence_scores([sentence for sentence in sentences if sentence]))
    scores = [
        next(scored) if sentence else original.chunk_attributions.baseline
        for original, sentence in zip(originals, sentences, strict=True)
    ]
    return Rescored(originals, sentences, np.array(scores))
