"""How well a model knows a text's wording.

Words that a model has seldom seen give level arrows, so unfamiliar text comes out as confidently
neutral. Confidence cannot show that, and the words' counts in training can.
"""

import math
from collections import Counter
from collections.abc import Sequence

from qnlp_core.frozen import Frozen
from qnlp_core.language.chunks import Sentence
from qnlp_core.language.words import SPELLING, Word

MOST_RARE = 9  # a word that training never met; each doubling of its count takes 1 off
_PRIOR_WORDS = 3  # familiar words added to every text, so that a short one is not judged on one
_DIGITS_A_LOG = 2
_UNSEEN = 0.4  # added to every count
_FOREIGN_FACTOR = 1.6  # a verdict of news is doubted at this multiple of the bar for neutral


def rarity_of(count: int) -> int:
    return max(0, MOST_RARE - int(math.log2(count + 1)))


def strangeness_of(own: float, other: float) -> int:
    """From a word's shares of the training text and of other text: the log of their ratio.

    It is 0 for a word that only the training text uses, and 1 for one that both use alike.
    """
    return min(MOST_RARE, round(_DIGITS_A_LOG * math.log1p(other / own)))


def _is_name(word: Word) -> bool:
    return bool(word.unknown) and not any(part[0].islower() for part in word.text.split())


def _is_latin(word: Word) -> bool:
    return all(ord(letter) < 0x250 for letter in word.text if letter.isalpha())


class Familiarity(Frozen):
    rarities: str  # a digit for each word of the vocabulary
    strangeness: str  # likewise. With no other text to compare with, it is the rarity
    bar: float = MOST_RARE  # a neutral verdict on a text of a higher mean strangeness is flagged

    @classmethod
    def of(
        cls, vocabulary: Sequence[str], counts: Counter[str], other: Counter[str]
    ) -> "Familiarity":
        """`counts` are of the training text, and `other` of any text of other kinds."""
        rarities = "".join(str(rarity_of(counts[word])) for word in vocabulary)
        if not other:
            return cls(rarities=rarities, strangeness=rarities)
        totals = [(each, each.total()) for each in (counts, other)]
        shares = ([(each[word] + _UNSEEN) / total for each, total in totals] for word in vocabulary)
        strangeness = "".join(str(strangeness_of(*pair)) for pair in shares)
        return cls(rarities=rarities, strangeness=strangeness)

    def added_to(self, known: "Familiarity") -> "Familiarity":
        """For a model that is trained further: no word is less familiar than it was."""

        def least(new: str, old: str) -> str:
            return "".join(map(min, new, old.ljust(len(new), str(MOST_RARE))))

        return Familiarity(
            rarities=least(self.rarities, known.rarities),
            strangeness=least(self.strangeness, known.strangeness),
            bar=known.bar,
        )

    def mean_strangeness(self, sentence: Sentence, index: dict[str, int]) -> float:
        """Over the words, less names, amounts and dates. `index` gives a word's place."""
        total, words = 0, _PRIOR_WORDS
        for word in sentence.words:
            if word.unknown and not (_is_name(word) and _is_latin(word)):
                total, words = total + MOST_RARE * len(word.unknown), words + len(word.unknown)
            elif word.key[0] != "<":
                known = word.key in index and word.rule != SPELLING
                total += int(self.strangeness[index[word.key]]) if known else MOST_RARE // 2
                words += 1
        return total / words

    def doubts(self, sentence: Sentence, index: dict[str, int], neutral: bool) -> list[str]:
        """Why the wording calls for a review of this verdict."""
        if self.mean_strangeness(sentence, index) > self.bar * (1 if neutral else _FOREIGN_FACTOR):
            return [
                "The wording is unlike what the model learned from: the text may be of another "
                "kind, or in another language."
            ]
        unknown = next((w for w in sentence.words if w.unknown and not _is_name(w)), None)
        if neutral and unknown:
            return [f"The model does not know “{unknown.text}”, which may carry news."]
        return []
