"""Dependency parsing of tokens, by a shipped pipeline or by any other of spaCy's."""

from bisect import bisect_right
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import spacy
from spacy.tokens import Doc
from spacy.vocab import Vocab

from qnlp_core.language.key_pipeline import KeyPipeline
from qnlp_core.language.tokens import ABOUT, NAME, Token

READS_KEYS = "qnlp_reads_keys"  # in the meta of pipelines that were trained on token keys


class Parse(NamedTuple):
    """For each token: its Penn tag, its head's index (its own, for a root) and its relation."""

    tags: list[str]
    heads: list[int]
    relations: list[str]


def _keys(tokens: Sequence[Token]) -> list[str]:
    """What a shipped parser reads: keys alone, so that case, names and numbers cannot sway it."""
    return [NAME if token.key == ABOUT else token.key for token in tokens]


def key_doc(vocab: Vocab, tokens: Sequence[Token], parse: Parse | None = None) -> Doc:
    """The tokens as a parser is trained on them, with or without the answer."""
    keys = _keys(tokens)
    if parse is None:
        return Doc(vocab, words=keys)
    return Doc(vocab, words=keys, tags=parse.tags, heads=parse.heads, deps=parse.relations)


def project(doc: Doc, tokens: Sequence[Token]) -> Parse:
    """Carry a parse of the raw text over to our tokens, each through its part nearest the root."""
    starts = [token.start for token in tokens]
    owner: dict[int, int] = {}
    speaker: dict[int, tuple[int, int]] = {}
    for part in doc:
        index = bisect_right(starts, part.idx + len(part) - 1) - 1
        if index >= 0 and part.idx < tokens[index].end and not part.is_space:
            owner[part.i] = index
            rank = sum(1 for _ in part.ancestors)
            speaker[index] = min(speaker.get(index, (rank, part.i)), (rank, part.i))
    parse = Parse([], [], [])
    for index in range(len(tokens)):
        if index not in speaker:  # it shares one of the pipeline's tokens with the next of ours
            tag, head, relation = "NN", min(index + 1, len(tokens) - 1), "compound"
        else:
            part = doc[speaker[index][1]]
            above = (owner[a.i] for a in part.ancestors if a.i in owner)
            tag, head, relation = part.tag_, next(above, index), part.dep_
        parse.tags.append(tag)
        parse.heads.append(head)
        parse.relations.append("ROOT" if head == index else relation)
    return parse


def _parse_of(doc: Doc) -> Parse:
    strings = doc.vocab.strings
    tags, offsets, relations = doc.to_array(["TAG", "HEAD", "DEP"]).T
    return Parse(
        [strings[tag] for tag in tags.tolist()],
        [i + offset for i, offset in enumerate(offsets.astype("int64").tolist())],
        [strings[relation] for relation in relations.tolist()],
    )


class Parser:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._pipeline = spacy.load(folder, exclude=["ner", "lemmatizer", "attribute_ruler"])
        self._on_keys = KeyPipeline(self._pipeline) if self._pipeline.meta.get(READS_KEYS) else None

    def __call__(self, texts: Iterable[str], tokens: Sequence[Sequence[Token]]) -> Iterator[Parse]:
        if self._on_keys is None:
            return map(project, self._pipeline.pipe(texts), tokens)
        parses = {at: _parse_of(doc) for at, doc in self._on_keys(list(map(_keys, tokens)))}
        return (parses[at] for at in range(len(tokens)))
