"""Typing, names, clauses and roles."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from qnlp_core.errors import TextError
from qnlp_core.language.tokens import ABOUT


def keys(reader, text, about=None):
    return [word.key for word in reader.read(text, about).words]


def texts(reader, text):
    sentence = reader.read(text)
    return [sentence.text_of(chunk) for chunk in sentence.chunks]


@pytest.mark.parametrize(
    ("typed", "meant", "corrections"),
    [
        ("Margins havent improved", "Margins haven't improved", [("nt", "not")]),
        ("It wont recover", "It won't recover", [("nt", "not")]),
        ("It isn`t viable", "It isn't viable", []),
        ("Orders incraesed", "Orders increased", [("incraesed", "increased")]),
        ("Orders decllined", "Orders declined", [("decllined", "declined")]),
        ("Costs ↑ 5%", "Costs up 5%", [("↑", "up")]),
        ("Sales weak-\nened", "Sales weakened", [("weak-\nened", "weakened")]),
        ("Euro-\ndenominated debt", "Euro-denominated debt", []),
        ("Nonrenewing clients", "Non-renewing clients", []),
    ],
)
def test_typing_is_read_as_what_it_means_and_the_correction_is_shown(
    reader, typed, meant, corrections
):
    assert keys(reader, typed) == keys(reader, meant)
    assert reader.read(typed).corrections == corrections


@pytest.mark.parametrize("name", ["Costco", "Vantor", "Best Buy", "First Solar", "Nordea", "Intel"])
def test_a_name_is_not_corrected_or_read_as_its_words(reader, name):
    assert keys(reader, f"{name} met.") == ["<name>", "met"]


@pytest.mark.parametrize("term", ["nonperforming", "counterparty", "accommodative", "NPLs", "CDS"])
def test_a_term_of_the_trade_is_no_name(reader, term):
    assert keys(reader, term) == [term.lower()]


def test_every_mention_of_the_name_that_is_asked_about_is_marked(reader):
    sentence = reader.read("Red Apple won, and Vantor lost. RED  APPLE rose.", about="red apple")
    assert [w.text for w in sentence.words if w.key == ABOUT] == ["Red Apple", "RED  APPLE"]
    assert [chunk.role for chunk in sentence.chunks] == [
        "main",
        "main, not naming the company",
        "main",
    ]


@pytest.mark.parametrize("name", ["Nokia", "", " ", "."])
def test_a_name_that_is_not_in_the_text_is_refused(reader, name):
    with pytest.raises(TextError, match="not in the text"):
        reader.read("Nokian Tyres fell.", about=name)


CLAUSES = ["sales rose", "the loss narrowed", "orders doubled", "our debt was repaid", "costs fell"]


@given(st.lists(st.sampled_from(CLAUSES), min_size=1, max_size=100))
def test_each_sentence_of_a_text_is_read_as_it_is_alone(reader, clauses):
    sentences = [f"{clause.capitalize()}." for clause in clauses]

    def shapes(text):
        return [
            ([word.key for word in chunk.words], chunk.steps, chunk.type, chunk.role)
            for chunk in reader.read(text).chunks
        ]

    alone = {sentence: shapes(sentence) for sentence in set(sentences)}
    assert shapes(" ".join(sentences)) == [s for text in sentences for s in alone[text]]


@given(st.lists(st.sampled_from(CLAUSES), min_size=2, max_size=100))
def test_a_list_of_clauses_has_a_chunk_for_each(reader, clauses):
    assert texts(reader, ", ".join(clauses) + ".") == clauses


@pytest.mark.parametrize(
    ("text", "roles"),
    [
        ("Although sales rose and costs fell, profit sank.", ["concession", "concession", "main"]),
        ("Sales rose, but costs rose and profit sank.", ["main", "contrast", "contrast"]),
        ("Sales fell, but costs fell; profit rose.", ["main", "contrast", "main"]),
    ],
)
def test_a_scope_reaches_over_the_chunks_that_it_holds(reader, text, roles):
    assert [chunk.role for chunk in reader.read(text).chunks] == roles
