import random
from collections import Counter
from contextlib import suppress
from pathlib import Path

import pytest
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls
from hypothesis import given
from hypothesis import strategies as st

from qnlp_core.documents.document import MAX_CHARACTERS, MAX_PAGES, Aside
from qnlp_core.documents.reading import is_document, read_document
from qnlp_core.errors import FileError
from tests.documents.samples import CAUTION, NEWS, PICTURE, column, html, pdf, report, word, wrapped


def sentences(name, data):
    return [sentence.text for sentence in read_document(name, data).sentences]


def kinds(document):
    return Counter(part.kind for part in document.set_aside)


FILES = {
    "a.pdf": report(wrapped(NEWS), per_page=2),
    "a.docx": word([" ".join(NEWS[:2]), NEWS[2]]),
    "a.HTML": html(["\n".join(wrapped(NEWS[:2])), NEWS[2]]),
    "a.txt": "\r\n".join(wrapped(NEWS)).encode(),
}


@pytest.mark.parametrize("name", FILES)
def test_every_format_gives_the_same_sentences_at_their_offsets(name):
    document = read_document(name, FILES[name])
    assert [sentence.text for sentence in document.sentences] == NEWS
    assert [" ".join(document.text[s.start : s.end].split()) for s in document.sentences] == NEWS


@given(st.integers(40, 110), st.integers(5, 30), st.integers())
def test_sentences_are_whole_wherever_lines_and_pages_break(width, per_page, seed):
    chosen = random.Random(seed).choices(NEWS, k=40)
    lines = wrapped(chosen, width)
    assert sentences("a.pdf", report(lines, per_page)) == chosen
    assert sentences("a.txt", "\n".join(lines).encode()) == chosen


def test_headers_page_numbers_and_tables_are_counted_and_glued_to_nothing():
    lines = wrapped(NEWS[:1], 50)
    table = [(72, 600, 10, "Net sales"), (300, 600, 10, "48.1"), (380, 600, 10, "(40.2)")]
    header = (72, 760, 10, "Confidential. All rights reserved.")
    first = [header, *column(lines[:1]), *table, (300, 30, 10, "1")]
    note = (72, 60, 7, "Amounts are unaudited.")
    document = read_document("a.pdf", pdf([*first, note], [header, *column(lines[1:])]))
    assert [(s.text, s.page) for s in document.sentences] == [(NEWS[0], 1), (note[3], 1)]
    assert kinds(document) == {Aside.RUNNING: 2, Aside.TABLE: 1, Aside.PAGE_NUMBER: 1}
    assert "2 header or footer lines, 1 table line, 1 page number" in document.describe()


def test_a_hyphen_goes_only_where_it_cut_a_word_even_across_pages():
    lines = [
        "The company reported a further strong improve-",
        "ment in its results, and it also repaid its long-",
        "term debt in good time as well as its short-",
        "and medium-term loans from the banks and non-",
        "U.S. lenders, with no restruc-",
        "turing at all.",
    ]
    expected = (
        "The company reported a further strong improvement in its results, and it also repaid its "
        "long-term debt in good time as well as its short- and medium-term loans from the banks "
        "and non-U.S. lenders, with no restructuring at all."
    )
    assert sentences("a.txt", "\n".join(lines).encode()) == [expected]
    for per_page in (1, 6):
        assert sentences("a.pdf", report(lines, per_page)) == [expected]


@pytest.mark.parametrize("line_by_line", [False, True])
def test_two_columns_are_read_one_after_the_other(line_by_line):
    lines = wrapped(NEWS * 2, 42)
    page = [*column(lines[:7]), *column(lines[7:], x=320)]
    page = sorted(page, key=lambda line: -line[1]) if line_by_line else page
    assert sentences("a.pdf", pdf(page)) == NEWS * 2


@pytest.mark.parametrize("matrix", ["0 1 -1 0 792 0", "-1 0 0 -1 792 792", "0 -1 1 0 0 792"])
def test_a_turned_page_reads_the_same(matrix):
    assert sentences("a.pdf", report(wrapped(NEWS), 2, matrix=matrix)) == NEWS


def test_a_heading_and_a_list_are_no_part_of_the_sentence_beside_them():
    lines = ["Results of Operations", *wrapped(NEWS[:1]), "• Costs fell", "• Debt rose"]
    document = read_document("a.pdf", pdf(column(lines)))
    assert [s.text for s in document.sentences] == [NEWS[0], "Costs fell", "Debt rose"]
    assert kinds(document) == {Aside.HEADING: 1}


def test_a_web_page_gives_what_a_reader_sees():
    page = """<html><head><meta charset=windows-1250><title>Acme</title><style>p{}</style></head>
    <nav>Back to the home page.</nav><script>say("Costs rose.")</script><h1>Results</h1>
    <div>Sales in Łódź <b>ro</b>se<span hidden>not</span> 5%.<sup>1</sup> R&amp;D costs fell.</div>
    <table><tr><td>Sales<td>48<td>40<tr><td>•<td>Debt was cut in May.</table>
    <hr style="page-break-after: always"><ul><li>Orders up<li>Prices down</ul>"""
    document = read_document("a.html", page.encode("cp1250"))
    assert [(s.text, s.page) for s in document.sentences] == [
        ("Sales in Łódź rose 5%.¹", 1),
        ("R&D costs fell.", 1),
        ("Debt was cut in May.", 1),
        ("Orders up", 2),
        ("Prices down", 2),
    ]
    assert {Aside.NAVIGATION, Aside.HIDDEN, Aside.TABLE} <= set(kinds(document))


def test_a_long_row_of_numbers_before_a_word_is_read_at_once():
    assert sentences("a.txt", f"{NEWS[0]}\fa   {'1 ' * 200}x".encode()) == NEWS[:1]


def test_tags_that_are_never_closed_lose_no_text():
    assert sentences("a.html", b"<font>" * 3000 + html(NEWS)) == NEWS


def test_a_word_file_is_read_with_its_tracked_changes_accepted():
    def change(document):
        document.sections[0].header.paragraphs[0].text = "Acme is a fine company."
        for cell, text in zip(document.add_table(1, 2).rows[0].cells, ("Sales", "48"), strict=True):
            cell.text = text
        document.add_page_break()
        paragraph = document.add_paragraph("Profit ")
        for tag, part, text in (("del", "delText", "rose."), ("ins", "t", "fell.")):
            xml = f"<w:{tag} {nsdecls('w')}><w:r><w:{part}>{text}</w:{part}></w:r></w:{tag}>"
            paragraph._p.append(parse_xml(xml))

    document = read_document("a.docx", word(NEWS[:1], change))
    assert [(s.text, s.page) for s in document.sentences] == [(NEWS[0], 1), ("Profit fell.", 2)]
    assert kinds(document) == {Aside.RUNNING: 1, Aside.TABLE: 1}


@pytest.mark.parametrize(
    ("text", "running"),
    [
        ("\n".join(NEWS), False),
        ("\n\n".join(NEWS), False),
        ("Sales rose\nNokia cut jobs\neBay fell.\nCosts fell\nDebt rose\nOrders fell", False),
        ("sales rose a lot\ncosts fell a bit\nthe board met today", False),
        ("Sales rose. Costs fell.\nDebt rose. Orders fell.", False),
        ("Sales rose. Costs fell.\n\nDebt rose. Orders fell.", True),
        ("Net sales did not\nimprove in the second\nquarter. Costs\nfell sharply.", True),
        (" ".join(NEWS * 30), True),
    ],
)
def test_a_text_file_is_a_document_only_if_its_text_runs_on(text, running):
    assert is_document(Path("a.txt"), text.encode()) == running


@pytest.mark.parametrize(
    "paragraphs",
    [
        [" ".join([NEWS[0], *CAUTION, NEWS[1]])],
        [NEWS[0], "Forward-Looking Statements", *CAUTION, NEWS[1]],
        [NEWS[0], "Safe Harbor", "Things can go badly.", *CAUTION, "Outlook", NEWS[1]],
        [NEWS[0], "Actual results may differ due to:", "weak demand;", "• Losses", NEWS[1]],
    ],
)
def test_the_caution_is_marked_and_the_news_round_it_is_not(paragraphs):
    found = read_document("a.html", html(paragraphs)).sentences
    assert [s.text for s in found if not s.boilerplate] == NEWS[:2]


KEY = b"<" + b"ab" * 32 + b">"
LOCK = b"/ID [<01> <01>] /Encrypt << /Filter /Standard /V 1 /R 2 /P -4 /O %s /U %s >>" % (KEY, KEY)
REFUSED = {
    "scanned": ("a.pdf", lambda: pdf(PICTURE, PICTURE)),
    "encrypted": ("a.pdf", lambda: pdf(column(NEWS), trailer=LOCK)),
    "not a PDF": ("a.pdf", lambda: b"text"),
    "not a .docx": ("a.docx", lambda: b"text"),
    "no sentences": ("a.html", lambda: b""),
    "limit of 2,000": ("a.pdf", lambda: pdf(*[b""] * (MAX_PAGES + 1))),
    "limit of 10,000,000": ("a.txt", lambda: b"a" * (MAX_CHARACTERS + 1)),
    "line 2 is not in": ("a.txt", lambda: "Müller rose.\n".encode() + b"M\xfcller fell."),
}


@pytest.mark.parametrize("cause", REFUSED)
def test_a_refusal_names_its_cause(cause):
    name, make = REFUSED[cause]
    with pytest.raises(FileError, match=cause):
        read_document(name, make())


def test_a_scanned_page_among_others_is_counted():
    assert kinds(read_document("a.pdf", pdf(column(wrapped(NEWS)), PICTURE))) == {Aside.SCAN: 1}


@pytest.mark.parametrize("name", FILES)
def test_a_damaged_file_is_refused_or_has_sentences_inside_its_text(name):
    chance = random.Random(0)
    for _ in range(60):
        data = bytearray(FILES[name])
        for at in chance.sample(range(len(data)), 3):
            data[at] = chance.choice(b"\0\f\n-<(0 \xad")
        with suppress(FileError):
            document = read_document(name, bytes(data))
            assert all(0 <= s.start < s.end <= len(document.text) for s in document.sentences)
