"""A command's text. One that is too long is refused before a model is loaded."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING

from qnlp_core.cli.terminal import progress_bar, tell
from qnlp_core.errors import TextError
from qnlp_core.language.text import MAX_SENTENCE_CHARACTERS, MAX_TEXT_CHARACTERS, check_text

if TYPE_CHECKING:
    from qnlp_core.documents.document import Passage

_MOST_BYTES = 4 * MAX_TEXT_CHARACTERS + 8  # past the limit, whatever the characters


def _typed(text: str) -> str:
    if text != "-":
        return text
    data = sys.stdin.buffer.read(_MOST_BYTES)
    if len(data) == _MOST_BYTES:
        raise TextError(f"The text is over the limit of {MAX_TEXT_CHARACTERS:,} characters.")
    return data.decode("utf-8-sig", "surrogateescape").removesuffix("\n").removesuffix("\r")


def read_sentence(text: str) -> str:
    """A text that is read whole."""
    return check_text(_typed(text), MAX_SENTENCE_CHARACTERS, "sentence")


def read_text(text: str, model: str) -> str:
    """A text that `model` cuts into sentences, if it is one that does."""
    from qnlp_core.language.rules import Rules
    from qnlp_core.language.sentences import split_sentences
    from qnlp_core.models.bundle import RULES, open_bundle

    text = check_text(_typed(text), MAX_TEXT_CHARACTERS, "text")
    if len(text) > MAX_SENTENCE_CHARACTERS:
        bundle, sentences = open_bundle(model), [text]
        if RULES in bundle.manifest.files:
            sentences = split_sentences(text, bundle.read(RULES, Rules).boundaries)
        check_text(max(sentences, key=len), MAX_SENTENCE_CHARACTERS, "sentence")
    return text


def read_passages(path: Path, about: str | None) -> list["Passage"]:
    """The sentences of a document that can be explained. Any other is named in a message."""
    from qnlp_core.documents.reading import read_document

    with progress_bar() as progress:
        document = read_document(path, progress=progress)
    sentences = document.naming(about)
    overlong = [each for each in sentences if len(each.text) > MAX_SENTENCE_CHARACTERS]
    if len(overlong) == len(sentences):
        check_text(overlong[0].text, MAX_SENTENCE_CHARACTERS, "sentence")
    tell(document.describe())
    for each in overlong:
        tell(f"Left out a sentence on page {each.page} that has {len(each.text):,} characters.")
    return [each for each in sentences if each not in overlong]
