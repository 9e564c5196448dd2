import pytest

from qnlp_core.language.comparisons import find_comparisons


@pytest.mark.parametrize(
    ("written", "kind", "value"),
    [
        ("EUR0 .3 m", "money", 300_000),
        ("1,250.5", "number", 1250.5),
        ("1.250,5", "number", 1250.5),
        ("$3.2bn", "money", 3.2e9),
        ("-4.5 %", "percent", -4.5),
        ("−4.5%", "percent", -4.5),
        ("(4.5)", "number", -4.5),
        ("($4.5 million)", "money", -4.5e6),
        ("negative EUR 68.6 mn", "money", -68.6e6),
        ("50bps", "percent", 0.5),
        ("EUR 37,7 mn", "money", 37.7e6),
        ("EUR -2.5 mn", "money", -2.5e6),
        ("8.6 mln euro", "money", 8.6e6),
        ("Rs 1,20,000 crore", "money", 1.2e12),
        ("1 250 000", "number", 1_250_000),
        ("12 per cent", "percent", 12),
        ("45 cents", "money", 0.45),
        ("2019", "year", 2019),
    ],
)
def test_a_figure_is_one_token_with_its_value(lens, written, kind, value):
    text = f"It was {written} then."
    (token,) = (token for token in lens.model.reader.tokenise(text) if token.figure)
    assert text[token.start : token.end] == written
    assert (token.figure.kind, token.figure.value) == (kind, pytest.approx(value))


@pytest.mark.parametrize(
    ("text", "roles"),
    [
        ("Sales were $1.1 billion, versus $950 million.", ["above"]),
        ("Sales went from 9 mn to 4 mn.", ["below"]),
        ("Sales rose 12% to EUR 5 mn (USD 7 mn) from EUR 6 mn in 2008.", ["below"]),
        ("Profit was EUR 103.4 mn against EUR 230.2.", ["below"]),
        ("The result was EUR -2.5 mn against EUR -4 mn.", ["above"]),
        ("A profit of 3 mn against a loss of 5 mn.", ["above"]),
        ("A loss of 3 mn against a loss of 5 mn.", ["below"]),
        ("EPS was 0.1, against a loss of 0.4.", ["above"]),
        ("Sales were 5.2 mn (4.5 mn).", ["above"]),
        ("Sales were 5 mn from 4 mn, and costs 2 mn from 3 mn.", ["above", "below"]),
        ("Sales were 5 mn against 5 mn.", ["level"]),
        ("It runs from 3 March to 9 April 2020.", []),
        ("It has 40 shops and more than 900 staff.", []),
    ],
)
def test_compared_figures(lens, text, roles):
    reader = lens.model.reader
    assert [
        found.role for found in find_comparisons(reader.tokenise(text), reader.rules.numbers)
    ] == roles
