import json
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from qnlp_core.language.rules import read_rules
from qnlp_core.language.sentences import sentence_spans
from qnlp_core.language.text import has_words

RULES = read_rules().boundaries
CASES = (Path(__file__).parents[1] / "cases" / "sentences.jsonl").read_text("utf-8").splitlines()


def split(text):
    return [text[start:end] for start, end in sentence_spans(text, RULES)]


@pytest.mark.parametrize("case", list(map(json.loads, CASES)))
def test_the_cases_have_their_number_of_sentences(case):
    assert len(split(case["text"])) == case["sentences"]


IN_ANY_CASE = [
    "Sales rose to EUR0 .3 mn .| Profit fell to EUR 2 mn.| Orders grew.",
    "Sales rose to EUR3 .3 m.| Costs fell by 5 pct. in Jan. from Dec.",
    "`` We are pleased . ''| Mr. Aho of Acme Corp. 's board left on Oct. 23 .",
    "Yum! Brands rose 5%.| Yahoo! fell.",
    "Sales fell in the U.S.| Margins rose in Europe.",
    "U.S. sales rose.| J. P. Morgan sold to Acme Inc.| The price was low.",
    "Revenue (see Note 4. Leases) fell ... and then rose.",
    "Highlights:\n|- Sales rose\n|- Costs fell; and\n|- Debt was cut",
]
AS_TYPED = [
    "Sales to the U.S. Government declined.",
    "Profit fell as sales to the U.S. Navy declined.",
    "It was sold to Acme Inc.| Nokia gained share.",
    "Acme Inc. Earnings Beat Estimates",
    "Michael G. Price was named chief.",
    "See Item 1A. Risk Factors for more.",
    '"Sales rose!" she said.| Mgmt. agreed.',
    "Sales rose.|The plant closed.| See example.com or Acme.Net for more.",
    "Sales rose 5%\n|Nokia cut jobs\n|Ericsson won a deal",
    "The company bought\nNokia's plant in\nOulu.",
    "The margin rose to\n12. |Costs fell.",
    "1) Sales rose |2) Costs fell",
    "বিক্রি বেড়েছে।| খরচ কমেছে।",
]


@pytest.mark.parametrize(
    "marked", AS_TYPED + [case(t) for t in IN_ANY_CASE for case in (str, str.lower, str.upper)]
)
def test_sentences_end_at_the_bars(marked):
    assert split(marked.replace("|", "")) == [part.strip() for part in marked.split("|")]


def test_a_long_text_splits_as_its_parts_do():
    parts = ["Sales rose to EUR 6 mn.", "Acme Inc. cut 40 jobs in the U.S.", "It lost $3.5 bn."]
    assert split(" ".join(parts * 2000)) == parts * 2000


PIECES = [*".!?…\n\r\t )(\"'•-,İ²_\ud800", "U.S", "mn", "The", "rose", "1", "2", "b", "Inc", ". "]


@settings(max_examples=300, derandomize=True, deadline=None)
@given(st.lists(st.sampled_from(PIECES), max_size=30).map("".join))
def test_spans_are_in_order_and_lose_no_word(text):
    spans = sentence_spans(text, RULES)
    edges = [0, *(edge for span in spans for edge in span), len(text)]
    assert edges == sorted(edges)
    assert all(text[a:b] == text[a:b].strip() and has_words(text[a:b]) for a, b in spans)
    assert not any(has_words(text[a:b]) for a, b in zip(edges[::2], edges[1::2], strict=True))
