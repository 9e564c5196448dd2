"""Preprocessing English and Bengali text."""

import re
import string
import unicodedata
from collections.abc import Iterable
from functools import cache
from typing import Self

from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS
from sklearn.utils import Tags

from qnlp_core.assets import ASSETS

# \w leaves out combining marks, and so would cut a Bengali word at every vowel sign.
_TOKEN = re.compile(r"[\w\u0980-\u09ff]+(?:'\w+)?|[:;]-?[()dp](?!\w)|\.{2,}|[^\w\s]")
_DROPPED = re.compile(r"https?://\S+|[\u00ad\u200b-\u200d\u2060\ufeff]")


def tokens(text: str) -> list[str]:
    """Words, emoticons and marks, in one Unicode form and in lower case."""
    normal = unicodedata.normalize("NFKC", _DROPPED.sub("", text)).casefold()
    return _TOKEN.findall(normal.replace("’", "'"))


@cache
def stop_words() -> frozenset[str]:
    """The English and Bengali stop words, with punctuation and without the negations."""
    bengali, kept = (
        tokens((ASSETS / "stop_words" / name).read_text("utf-8"))
        for name in ("bn.txt", "en-kept.txt")
    )
    return (ENGLISH_STOP_WORDS - set(kept)) | set(bengali) | {*string.punctuation, "।", "..."}


class Preprocessor(TransformerMixin, BaseEstimator):
    """Texts to their tokens, with a space between each two."""

    def __init__(self, drop_stop_words: bool = True) -> None:
        self.drop_stop_words = drop_stop_words

    def fit(self, X: Iterable[str], y: object = None) -> Self:
        return self

    def transform(self, X: Iterable[str]) -> list[str]:
        dropped = stop_words() if self.drop_stop_words else frozenset()
        return [" ".join(token for token in tokens(text) if token not in dropped) for text in X]

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.requires_fit, tags.input_tags.string, tags.input_tags.two_d_array = False, True, False
        return tags
