import shutil

import pytest
import spacy
from hypothesis import given
from hypothesis import strategies as st
from spacy.tokens import Doc

from qnlp_core.assets import WORDS
from qnlp_core.errors import TextError
from qnlp_core.language.chunks import cut
from qnlp_core.language.parser import Parse, project
from qnlp_core.language.reader import Reader
from qnlp_core.language.rules import read_rules
from qnlp_core.language.text import has_words


@pytest.mark.parametrize(
    ("text", "word", "label", "rule"),
    [
        ("Sales were flat.", "were", "BE", "copula"),
        ("It cost EUR 3 mn.", "EUR 3 mn", "NUM", "number"),
        ("Sales surged.", "surged", "UP", "movement"),
        ("It is based in town.", "in", "LOCATION_IN", "preposition"),
        ("The unit which makes paper closed.", "which", "RELATIVE_THING", "relative"),
        ("It closed as a result of fire.", "as a result of", "CAUSE", "compound_preposition"),
        ("Sales were worse.", "worse", "WORSE", "comparative"),
    ],
)
def test_the_seven_rewrite_rules(lens, text, word, label, rule):
    assert (word, label, rule) in [
        (w.text, w.label, w.rule) for w in lens.read(text).sentence.words
    ]


def loose_chunks(reader, text, tags, links=()):
    """Under a parse with no links but the given ones, only a boundary rule holds words together."""
    tokens = reader.tokenise(text)
    parse = Parse(tags.split(), list(range(len(tokens))), ["ROOT"] * len(tokens))
    for at, head, relation in links:
        parse.heads[at], parse.relations[at] = head, relation
    boundaries = reader.rules.boundaries.model_copy(
        update={"links": {"ROOT": 0, "dep": 9}, "link": 0}
    )
    return [
        text[c.start : c.end]
        for c in cut(reader.rewrite(text, tokens, parse.tags), parse, boundaries, 10)
    ]


@pytest.mark.parametrize(
    ("text", "tags", "links", "chunks"),
    [
        ("it was then sold", "PRP VBD RB VBN", [(1, 3, "auxpass")], ["it", "was then sold"]),
        ("it is expected to", "PRP VBZ VBN TO", [], ["it", "is expected to"]),
        ("shut due to fire", "VBN IN NN", [], ["shut", "due to fire"]),
        ("Vantor Sports Oyj sold", "NNP VBD", [], ["Vantor Sports Oyj", "sold"]),
        ("see www.example.com now", "VB NN RB", [(2, 0, "dep")], ["see", "www.example.com", "now"]),
        (
            "as widely expected, sales fell",
            "IN RB VBN , NNS VBD",
            [],
            ["as widely expected, sales", "fell"],
        ),
        ("we plan to sell", "PRP VBP TO VB", [], ["we", "plan to sell"]),
        ("However, sales fell", "RB , NNS VBD", [], ["However, sales", "fell"]),
    ],
)
def test_the_seven_boundary_rules(lens, text, tags, links, chunks):
    assert loose_chunks(lens.model.reader, text, tags, links) == chunks


def test_a_subject_stays_with_its_verb_and_clauses_part(lens):
    reading = lens.read("Net loss narrowed, but the outlook was cut.")
    assert reading.texts == ["Net loss narrowed", "but the outlook was cut"]
    assert [chunk.type for chunk in reading.sentence.chunks] == ["S", "S"]


@given(st.text(max_size=60) | st.text("0123456789.,-+()$€% eurmnb'\n&@<>_é\u0301ß½ﬁ", max_size=30))
def test_any_text_is_refused_or_covered_in_order(lens, text):
    (sentence,) = lens.model.reader.read_all([text])
    assert isinstance(sentence, TextError) == (not has_words(text))
    if not isinstance(sentence, TextError):
        edges = [
            0,
            *(edge for word in sentence.words for edge in (word.start, word.end)),
            len(text),
        ]
        assert edges == sorted(edges)
        assert all(word.text for word in sentence.words)
        assert not any(has_words(text[a:b]) for a, b in zip(edges[::2], edges[1::2], strict=True))


@pytest.mark.parametrize(
    ("text", "count"),
    [
        ("Acme Inc. said U.S. sales rose 3.5 pct. in Jan. from Dec.", 1),
        ("It was sold to Acme Inc. The price was low.", 2),
        ("sales rose. costs fell! why?", 3),
        ("Headline\n\nSales rose\nby 8%", 2),
        ("EPS was EUR0 .31 , against EUR0 .08 .", 1),
    ],
)
def test_sentences_are_split(lens, text, count):
    assert len(lens.sentences(text)) == count


def test_an_edited_word_list_takes_effect(lens, tmp_path):
    folder = shutil.copytree(WORDS, tmp_path / "words")
    path = folder / "movements.toml"
    path.write_text(
        path.read_text().replace("UP = [\n", 'UP = [\n"moon moons mooned mooned mooning",')
    )
    reader = Reader(read_rules(folder), lens.model.reader.parse.folder, 10)
    assert reader.read("Shares mooned").words[1].label == "UP"


def test_another_pipelines_parse_is_carried_over_to_our_tokens(lens):
    words, deps = ["Sales", "hit", "EUR", "5", "mn"], ["nsubj", "ROOT", "nmod", "nummod", "dobj"]
    doc = Doc(
        spacy.blank("xx").vocab, words=words, heads=[1, 1, 4, 4, 1], deps=deps, tags=["X"] * 5
    )
    parse = project(doc, lens.model.reader.tokenise(doc.text))
    assert (parse.heads, parse.relations) == ([1, 1, 1], ["nsubj", "ROOT", "dobj"])
