"""The names of splits, and when two texts count as the same and so must share a split."""

import hashlib
import re

# Other names for the three splits. A row with none is a training row.
SPLIT_NAMES = {
    **dict.fromkeys(("", "training"), "train"),
    **dict.fromkeys(("val", "valid", "validation", "development"), "dev"),
    "testing": "test",
}


def text_hash(text: str) -> str:
    """How a file of labels names a text that the project may not hold."""
    return hashlib.sha256(text.strip().encode()).hexdigest()[:12]


def signature(text: str) -> str:
    """Equal for two texts that differ only in case, spacing, punctuation or a link."""
    return text_hash(re.sub(r"https?://\S+|\W+", "", text.casefold()))
