"""Interventions on any phrase of the tree. Their parts are indices into `reading.phrases`."""

from abc import abstractmethod
from collections.abc import Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from qnlp_core.circuits.gates import Floats
from qnlp_core.explain.edits import tidily_edited
from qnlp_core.explain.interventions.family import Chunks, Family
from qnlp_core.explain.interventions.rotation import BlochRotation, about_y
from qnlp_core.explain.phrases import Phrase
from qnlp_core.explain.reading import TextReading
from qnlp_core.models.head import HeadInput


def _outermost(reading: TextReading, chosen: Chunks) -> list[Phrase]:
    """The chosen phrases, without those that lie inside another of them."""
    phrases = [reading.phrases[at] for at in sorted(set(chosen))]
    return [
        inner
        for inner in phrases
        if not any(p is not inner and p.start <= inner.start < inner.end <= p.end for p in phrases)
    ]


class PhraseFamily(Family):
    """A phrase's attribution is the sum of its words'."""

    def chunks(self, reading: TextReading) -> Sequence[int]:
        return range(len(reading.phrases))

    def touched(self, reading: TextReading, chunks: Chunks) -> Chunks:
        return tuple(sorted({reading.phrases[at].chunk for at in chunks}))

    def text_of(self, reading: TextReading, chunks: Chunks) -> str:
        return " + ".join(reading.phrases[at].text for at in chunks)

    def attribution(self, reading: TextReading, chunks: Chunks) -> Floats:
        words = [at for phrase in _outermost(reading, chunks) for at in phrase.words]
        return reading.word_attributions[words].sum(0)


class PhraseStateFamily(PhraseFamily):
    """The phrase's qubit is changed in mid-circuit, and the later gates run as they were."""

    smooth = True

    @abstractmethod
    def change(self, bloch: Floats, strength: float) -> Floats:
        """The Bloch vector that takes this one's place."""

    def apply(self, reading: TextReading, chunks: Chunks, strength: float) -> HeadInput:
        whole, change = reading.chunked, partial(self.change, strength=strength)
        phrases, bloch = [reading.phrases[at] for at in chunks], whole.bloch.copy()
        for at in {phrase.chunk for phrase in phrases}:
            nodes = (phrase.node for phrase in phrases if phrase.chunk == at)
            tree = whole.trees[at]
            bloch[at] = tree.states(dict.fromkeys(nodes, change))[-1] if tree else change(bloch[at])
        return replace(whole.head_input, bloch=whole.head_input.bloch.new_tensor(bloch[None]))


class PhraseScale(PhraseStateFamily):
    name = "phrase_scale"
    title = "Shrink the phrase's arrow"
    description = "The phrase's Bloch vector is multiplied by 1 + strength."

    def change(self, bloch: Floats, strength: float) -> Floats:
        return bloch * (1 + strength)


class PhraseRotation(PhraseStateFamily):
    name = "phrase_rotation"
    title = "Turn the phrase's arrow"
    description = "The phrase's Bloch vector turns about the y axis, by strength x 180°."
    strengths = BlochRotation.strengths
    directed = False

    def change(self, bloch: Floats, strength: float) -> Floats:
        return about_y(strength) @ bloch


class PhraseSwap(PhraseStateFamily):
    """Swap in the state of phrase number `phrase` of another reading, `donor`.

    The predicted change is the donor's attribution in its own sentence, less this phrase's.
    """

    name = "phrase_swap"
    title = "Swap in another phrase's state"
    description = "The phrase's state is mixed with the other's, which at -1 takes its place."

    def __init__(self, donor: TextReading, phrase: int) -> None:
        self._bloch = np.array(donor.phrases[phrase].bloch)
        self._attribution = super().attribution(donor, (phrase,))

    def attribution(self, reading: TextReading, chunks: Chunks) -> Floats:
        swapped = len(_outermost(reading, chunks))
        return super().attribution(reading, chunks) - swapped * self._attribution

    def change(self, bloch: Floats, strength: float) -> Floats:
        return bloch + strength * (bloch - self._bloch)


class PhraseDeletion(PhraseFamily):
    name = "phrase_deletion"
    title = "Delete the phrase"
    description = "The phrase's words are deleted, and the rest is read again."
    strengths = (-1, 0)

    def chunks(self, reading: TextReading) -> Sequence[int]:
        """Any phrase but the whole sentence."""
        words = len(reading.word_attributions)
        return [at for at, phrase in enumerate(reading.phrases) if len(phrase.words) < words]

    def apply(self, reading: TextReading, chunks: Chunks, strength: float) -> str:
        edits = [(phrase.start, phrase.end, "") for phrase in _outermost(reading, chunks)]
        return tidily_edited(reading.sentence.text, edits)
