"""Variations of real sentences, for a teacher to label."""

import random
import re
from collections.abc import Iterator, Sequence

import torch
from torch import Tensor

from qnlp_core.language.polarity import opposites
from qnlp_core.language.rules import Rules

_NEIGHBOURS = 12
_JOINS = (", and ", ", but ", "; ", " as ", ", while ", ": ")


class Augmenter:
    def __init__(self, rules: Rules, vocabulary: Sequence[str], meanings: Tensor) -> None:
        self._random = random.Random(0)
        self._opposites = opposites(rules)
        self._words = [row for row, key in enumerate(vocabulary) if key.isalpha() and len(key) > 3]
        self._vocabulary = [vocabulary[row] for row in self._words]
        self._index = {word: at for at, word in enumerate(self._vocabulary)}
        self._meanings = torch.nn.functional.normalize(meanings[self._words], dim=1)
        self._near: dict[str, list[str]] = {}

    def _neighbours(self, word: str) -> list[str]:
        if word not in self._near:
            likeness = self._meanings @ self._meanings[self._index[word]]
            nearest = likeness.topk(_NEIGHBOURS + 1).indices[1:].tolist()
            self._near[word] = [self._vocabulary[at] for at in nearest]
        return self._near[word]

    def _substitute(self, text: str) -> str:
        def swap(match: re.Match[str]) -> str:
            word = match[0].lower()
            if word in self._opposites and self._random.random() < 0.4:
                return self._opposites[word]
            if word in self._index and self._random.random() < 0.3:
                return self._random.choice(self._neighbours(word))
            return match[0]

        return re.sub(r"[A-Za-z]+", swap, text)

    def _span(self, text: str) -> str:
        words = text.split()
        size = self._random.randint(min(3, len(words)), min(12, len(words)))
        first = self._random.choice((0, self._random.randint(0, len(words) - size)))
        return " ".join(words[first : first + size])

    def _without_span(self, text: str) -> str:
        words = text.split()
        size = self._random.randint(0, len(words) // 2)
        first = self._random.randint(0, len(words) - size)
        return " ".join(words[:first] + words[first + size :])

    def _vary(self, text: str, texts: Sequence[str]) -> str:
        draw = self._random.random()
        if draw < 0.45:
            return self._substitute(text)
        if draw < 0.6:
            return self._span(text)
        if draw < 0.75:
            return self._substitute(self._span(text))
        if draw < 0.92:
            return self._substitute(self._without_span(text))
        other = self._span(self._random.choice(texts))
        return self._span(text) + self._random.choice(_JOINS) + other

    def _vary_around(self, text: str, name: str, texts: Sequence[str]) -> str:
        """The name stays, and the text may gain news of other companies."""
        before, found, after = text.partition(name)
        text = self._substitute(before) + found + self._substitute(after)
        if self._random.random() < 0.5:
            return text
        first, second = self._random.sample([text, self._random.choice(texts)], 2)
        return first + self._random.choice(_JOINS) + second

    def variations(
        self, texts: Sequence[str], about: Sequence[str], count: int
    ) -> Iterator[tuple[str, str]]:
        """Pairs of a text and the name that it is about, if its original is about one.

        Asking for more leaves the first ones, and so their labels, alone.
        """
        self._random.seed(0)
        for _ in range(count):
            at = self._random.randrange(len(texts))
            text, name = texts[at], about[at]
            yield (self._vary_around(text, name, texts) if name else self._vary(text, texts)), name
