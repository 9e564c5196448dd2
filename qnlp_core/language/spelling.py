"""Reading a mistyped word as the frequent word that it is one slip away from."""

from collections.abc import Iterator, Sequence
from string import ascii_lowercase

_SHORTEST = 5  # letters; a shorter word is one slip away from too many others
_SHORTEST_CAPITALISED = 7  # it is more likely a name than a typo
_LONGEST = 24


def _slips(word: str) -> Iterator[str]:
    """The word with one letter dropped, added, changed or swapped. Its first letter stays."""
    for at in range(1, len(word) + 1):
        head, tail = word[:at], word[at:]
        yield head + tail[1:]
        yield head + tail[1:2] + tail[:1] + tail[2:]
        for letter in ascii_lowercase:
            yield head + letter + tail
            yield head + letter + tail[1:]


class Speller:
    def __init__(self, frequent: Sequence[str]) -> None:
        self._rank = {word: rank for rank, word in enumerate(frequent)}

    def correct(self, word: str, capitalised: bool) -> str | None:
        """The most frequent word that an unknown one could be a typo of, if there is any.

        >>> Speller(["decreased", "decreed"]).correct("decresed", capitalised=False)
        'decreased'
        """
        shortest = _SHORTEST_CAPITALISED if capitalised else _SHORTEST
        if not (self._rank and shortest <= len(word) <= _LONGEST and word.isalpha()):
            return None
        return min(self._rank.keys() & _slips(word), key=self._rank.__getitem__, default=None)
