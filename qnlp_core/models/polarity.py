"""Which classes are good news and which bad, where their names say so."""

from collections.abc import Sequence

_SIGNS = (
    dict.fromkeys(("positive", "pos", "bullish", "good"), 1)
    | dict.fromkeys(("neutral", "neu"), 0)
    | dict.fromkeys(("negative", "neg", "bearish", "bad"), -1)
)


def class_polarity(classes: Sequence[str]) -> list[int] | None:
    """+1, 0 or -1 for each class; None unless all are known and both ends are there."""
    signs = [_SIGNS[name] for name in classes if name in _SIGNS]
    return signs if len(signs) == len(classes) and {1, -1} <= set(signs) else None


def is_neutral(name: str) -> bool:
    return _SIGNS.get(name) == 0


def as_class(label: str, classes: Sequence[str]) -> str:
    """The one class that means the same as a file's label, or else the label itself.

    >>> [as_class(label, ["negative", "positive"]) for label in ("bullish", "neutral", "1")]
    ['positive', 'neutral', '1']
    """
    same = [name for name in classes if label in _SIGNS and _SIGNS.get(name) == _SIGNS[label]]
    return same[0] if len(same) == 1 else label
