"""A file is read rightly, or refused with the option that makes it read rightly."""

import json
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from qnlp_core.errors import OptionError
from qnlp_core.files.layout import AmbiguousFileError, FileLayout
from qnlp_core.files.table import Table

CASES = (Path(__file__).parents[1] / "cases" / "files.jsonl").read_text("utf-8").splitlines()


def texts(data, name="a.csv", text_column=None, **layout):
    table = Table(Path(name), data, text_column, FileLayout(**layout))
    return [row.cells[table.text_column()] for row in table]


@pytest.mark.parametrize("case", list(map(json.loads, CASES)), ids=lambda case: case["kind"])
def test_a_case_is_read_rightly_or_one_of_the_offered_choices_does(case):
    data = case["content"].encode(case["encoding"])
    try:
        readings = [texts(data, case["name"])]
    except AmbiguousFileError as error:
        assert case["ambiguous"] and f"--{error.option.replace('_', '-')}" in str(error)
        readings = [texts(data, case["name"], **{error.option: c}) for c in error.choices]
    assert case["texts"] in readings


A, B = "Sales rose a lot", "Costs fell a bit"


@pytest.mark.parametrize(
    "content",
    [
        f"2026-01-02;{A}\n2026-01-03;{B}\n",
        f"ACME,{A}\nBETA,{B}\n",
        f"1\t{A}\n2\t{B}\n",
        f'"{A}"\n"{B}"\n',
        f"Comment\n{A}\n{B}\n",
        f"News\n\nid,Headline\n1,{A}\n2,{B}\n",
        f"Exported by,Anna\nid,text\n1,{A}\n2,{B}\n",
        f"Monthly report\ntext\n{A}\n{B}\n",
        f"sep=;\nscore;text\n1,5;{A}\n2,5;{B}\n",
        f"id, text\n1, {A}\n2, {B}\n",
        f",text,2025,2026\n0,{A},1,2\n1,{B},3,4\n",
        f"text,Why did you choose this sentence?\n{A},x\n{B},y\n",
        f"Firma;Aussage\nAcme;{A}\nBeta;{B}\n",
        f"Row number,What the analyst said\n1,{A}\n2,{B}\n",
        f"text\r{A}\r{B}\r",
    ],
)
def test_both_rows_are_found_and_no_header_is_predicted(content):
    assert [text.strip() for text in texts(content.encode())] == [A, B]


@pytest.mark.parametrize(
    ("content", "choice"),
    [
        (f"positive, {A}\nnegative, {B}\n", {"separator": "comma"}),
        (f"news,{A}\nblog,{B}\n", {"header_row": 0}),
        (f"Aussage\n{A}\n{B}\n", {"header_row": 1}),
        (
            f"title,comment\nHead of Sales,{A}\nVice President Finance,{B}\n",
            {"text_column": "comment"},
        ),
    ],
)
def test_two_plausible_readings_are_not_chosen_between(content, choice):
    with pytest.raises(AmbiguousFileError) as raised:
        texts(content.encode())
    assert choice[raised.value.option] in raised.value.choices
    assert [text.strip() for text in texts(content.encode(), **choice)] == [A, B]


clauses = st.sampled_from([A, B, "Orders grew to 1,200 units", "The news was bad"])
lines = st.builds(
    str.join, st.sampled_from([", ", "; ", " | "]), st.lists(clauses, min_size=1, max_size=3)
)


@given(st.lists(lines, min_size=1, max_size=30))
def test_one_column_of_prose_is_never_cut_at_its_punctuation(column):
    try:
        assert texts("\n".join(column).encode()) == column
    except AmbiguousFileError as error:
        assert error.option == "separator"


def test_a_row_in_another_encoding_harms_no_other():
    good = "Profit didn’t rise."
    data = f"text\n{good}\n".encode() + "Müller didn’t sell.\n".encode("cp1252")
    first, second = Table(Path("a.csv"), data)
    assert first == ([good], "")
    assert "not valid utf-8" in second.problem and second.cells[0].encode()


WESTERN = [
    "Profit didn’t rise at the café chain.",
    "Müller’s sales rose by €5 million – a record.",
    "Nestlé España cut 200 jobs.",
    "Société Générale and Crédit Agricole fell.",
    "Ørsted and A.P. Møller-Mærsk rose.",
    "Wärtsilä won an order in São Paulo.",
    "L’Oréal and Hermès said “no” to the £5m deal.",
]


@pytest.mark.parametrize("text", WESTERN)
def test_windows_1252_needs_no_option(text):
    assert texts(f"text\n{text}\n".encode("cp1252")) == [text]


@pytest.mark.parametrize(
    ("encoding", "text"),
    [
        *(("mac-roman", text) for text in WESTERN),
        ("windows-1250", "Sales in Łódź and Poznań fell."),
        ("windows-1250", "Škoda and Plzeňský Prazdroj fell."),
        ("windows-1250", "The Győr plant will close."),
        ("windows-1251", "Газпром cut its dividend."),
        ("shift_jis", "トヨタ profit fell 5%."),
        ("shift_jis", "Profit didn’t rise."),
    ],
)
def test_another_encoding_is_never_misread(encoding, text):
    data = f"text\n{text}\n".encode(encoding)
    with pytest.raises(AmbiguousFileError, match="--encoding"):
        texts(data)
    assert texts(data, encoding=encoding) == [text]


@pytest.mark.parametrize("choice", [{"encoding": "hex"}, {"encoding": "?"}, {"separator": ":"}])
def test_an_unknown_choice_is_refused(choice):
    with pytest.raises(OptionError):
        FileLayout(**choice)
