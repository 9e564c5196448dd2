"""Finding listed sentences in running text.

Splitters disagree on whether "U.S. Sales" holds a break, and ours changes between releases. So this
offers every run of words that could be a sentence, and the list of row hashes picks ours.
"""

import re
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path

from qnlp_core.datasets.publishers import Fields

FEWEST_WORDS = 6
MOST_WORDS = 60
_MAY_END = re.compile(r"""[.?!]["'”’)\]]*$""")


def possible_sentences(text: str) -> Iterator[Fields]:
    """Each run that starts with a capital, on a new line or after a stop, and ends with a stop."""
    words: list[str] = []
    starts = []
    for line in text.splitlines():
        for at, word in enumerate(line.split()):
            if word[0].isupper() and (at == 0 or _MAY_END.search(words[-1])):
                starts.append(len(words))
            words.append(word)
    for start in starts:
        for last in range(start + FEWEST_WORDS - 1, min(start + MOST_WORDS, len(words))):
            if words[last][-1] == ".":
                yield {"text": " ".join(words[start : last + 1])}


def text_file(path: Path) -> Iterator[Fields]:
    return possible_sentences(path.read_text("utf-8-sig", "replace"))


def pdf_file(path: Path) -> Iterator[Fields]:
    """Our sentences come from each page's raw text, so some run through a header or page number."""
    from pypdfium2 import PdfDocument

    with closing(PdfDocument(path)) as document:
        text = "\n".join(page.get_textpage().get_text_range() for page in document)
    return possible_sentences(text)
