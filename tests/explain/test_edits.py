"""Edits to a text, and the smallest one that changes a verdict."""

import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from qnlp_core.explain import flip
from qnlp_core.explain.edits import tidily_edited
from qnlp_core.explain.flip import Flip, smallest_flip
from qnlp_core.figures.sentence import edits_html


def deleting(marked):
    """Delete what stands in braces."""
    text, edits = marked.replace("{", "").replace("}", ""), []
    for at, found in enumerate(re.finditer("{.*?}", marked)):
        edits.append((found.start() - 2 * at, found.end() - 2 * at - 2, ""))
    return tidily_edited(text, edits)


@pytest.mark.parametrize(
    ("marked", "left"),
    [
        ("Although demand weakened, {sales rose}, {costs fell}.", "Although demand weakened."),
        ("{Although demand weakened}, sales rose.", "Sales rose."),
        ("Sales rose {sharply}.", "Sales rose."),
        ("Sales rose {sharply} in May", "Sales rose in May"),
        ("Sales rose ({again}) in May.", "Sales rose in May."),
        ("Sales rose {in May}; costs fell.", "Sales rose; costs fell."),
        ("Sales rose; {costs fell}; debt rose.", "Sales rose; debt rose."),
        ("Sales rose , {it said} .", "Sales rose."),
        ("Sales rose. {Costs fell}. Debt rose.", "Sales rose. Debt rose."),
        (
            "It fell {sharply} -.5% , to $1,200 ,  then rose",
            "It fell -.5% , to $1,200 ,  then rose",
        ),
        ("It fell {by} .5%", "It fell .5%"),
    ],
)
def test_a_deletion_leaves_nothing_hanging(marked, left):
    assert deleting(marked) == left


@given(st.lists(st.tuples(st.booleans(), st.sampled_from([" ", ", ", "; ", " - "])), max_size=100))
def test_a_deletion_keeps_every_other_word_and_doubles_no_mark(parts):
    words = [f"{{w{at}}}" if gone else f"w{at}" for at, (gone, _) in enumerate(parts)]
    left = deleting("".join(word + gap for word, (_, gap) in zip(words, parts, strict=True)) + "x.")
    assert re.findall(r"w\d+", left) == [word for word in words if "{" not in word]
    assert not re.search(r"^\W|[,;-]\s*[,;.-]|  ", left)


@pytest.mark.parametrize(
    ("text", "edits"),
    [
        ("The firm can't pay its debts", [("can't", "can")]),
        ("Sales won’t recover", [("won’t", "will")]),
        ("The margin did not improve", [("did not", "did")]),
        ("Demand was strong", [("was", "was not")]),
        ("The firm has debts", []),
    ],
)
def test_a_negation_is_made_or_undone_whole(lens, text, edits):
    chunks = lens.read(text).sentence.chunks
    found = [edit for chunk in chunks for edit in flip._negations(text, chunk)]
    assert [(text[start:end], new) for start, end, new in found] == edits


def test_no_candidate_deletes_a_subject_a_verb_or_a_small_word_alone(lens):
    text = "We expect our strong sales to recover quickly"
    candidates = flip._candidates(lens.read(text))
    deleted = {text[start:end] for start, end, new in candidates if not new}
    assert {"strong", "quickly"} <= deleted
    assert not deleted & {"We", "expect", "our", "sales", "to", "recover"}


def test_a_word_that_stands_twice_is_told_apart_and_marked_in_place(lens):
    text = "Sales rose & profit rose"
    found = Flip(text, [(20, 24, "fell")], lens.read("Sales fell."))
    assert found.in_words() == "To make it negative, change the second “rose” to “fell”."
    shown = re.sub(r' style="[^"]*"', "", edits_html(text, found.changes))
    assert "Sales rose &amp; profit <del>rose</del> <ins>fell</ins>" in shown


@pytest.mark.parametrize(
    ("name", "text"),
    [("default", "Net sales rose sharply."), ("kernel-en", "Thanks, but my flight was delayed.")],
)
def test_the_smallest_flip_is_real(every_lens, name, text):
    lens = every_lens[name]
    found = smallest_flip(lens.read(text))
    assert found.after.sentence.text == tidily_edited(text, found.changes)
    assert len(found.changes) == 1
    assert lens.predict([text, found.after.sentence.text])["predicted"].nunique() == 2
