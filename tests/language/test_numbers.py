from itertools import product

import pytest

from qnlp_core.language.comparisons import find_comparisons
from qnlp_core.language.tokens import Tokeniser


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
        ("CHF 1'250 million", "money", 1.25e9),
        ("1’250’000", "number", 1_250_000),
        ("$(45.2) million", "money", -45.2e6),
        ("$(0.12)", "money", -0.12),
        ("$(3 million)", "money", -3e6),
        ("(45.2) million", "number", -45.2e6),
        ("(4.5)%", "percent", -4.5),
        ("2019", "year", 2019),
    ],
)
def test_a_number_is_one_token_with_its_value(reader, written, kind, value):
    text = f"It was {written} then."
    (token,) = (token for token in reader.tokenise(text) if token.number)
    assert text[token.start : token.end] == written
    assert (token.number.kind, token.number.value) == (kind, pytest.approx(value))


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
        ("Sales were EUR 5.2 mn (€4.5 mn).", ["above"]),
        ("Sales were EUR 5.2 mn (4.5 mn).", ["above"]),
        ("It won a 9 mln euro ($12 mln) order.", []),
        ("It paid $30 million (GBP 24 million).", []),
        ("Sales were SEK 50 mn (EUR 5 mn), against SEK 40 mn (EUR 6 mn).", ["above"]),
        ("Sales were 5 mn from 4 mn, and costs 2 mn from 3 mn.", ["above", "below"]),
        ("Sales were 5 mn against 5 mn.", ["level"]),
        ("Orders were $5 mn in the first 6 months, against $7 mn.", ["below"]),
        ("Orders were $9 mn for the 13 weeks, against $7 mn for the 14 weeks.", ["above"]),
        ("Orders were $9 mn, against the first 6 months' $7 mn.", ["above"]),
        ("Sales were EUR 5 mn across 40 stores, versus EUR 7 mn.", ["below"]),
        ("It ran 40 stores with 900 staff, up from 35 stores.", ["above"]),
        ("Receivables were 45 days, compared with 50 days.", ["below"]),
        ("Profit was $30 million, or $0.10 per diluted share, versus $9 million.", ["above"]),
        ("Profit was $3 mn, or $0.10 a share, versus $9 mn, or $0.30 a share.", ["below"]),
        ("Sales were $100 mn, including $5 mn of grants, against $90 mn.", ["above"]),
        ("Sales were $100 mn, up $10 mn from $90 mn.", ["above"]),
        ("Sales rose $10 mn compared with $90 mn last year.", []),
        ("Sales were 100 mn and profit 5 mn, against 90 mn and 6 mn.", []),
        ("We see $3.0 to $3.2 billion, versus $2.5 to $3.3 billion.", ["above"]),
        ("We see $3.0-$3.2 billion, versus $3.1-$3.5 billion.", ["below"]),
        ("We see 4% to 6%, against 5% to 7% before.", ["below"]),
        ("Rates ranged from 2% to 5%.", []),
        ("Sales were 8 mn in 2019 against 3 mn in 2020.", ["below"]),
        ("Sales were 8 mn in 2020 against 3 mn in 2019.", ["above"]),
        ("Sales were 8 mn last year, against 9 mn this year.", ["above"]),
        ("Net income (loss) was $(4) million, against $1 million.", ["below"]),
        ("Net (loss) income was $2 million, against $(7) million.", ["above"]),
        ("It runs from 3 March to 9 April 2020.", []),
        ("It has 40 shops and more than 900 staff.", []),
    ],
)
def test_compared_numbers(reader, text, roles):
    assert [
        found.role for found in find_comparisons(reader.tokenise(text), reader.rules.numbers)
    ] == roles


def test_a_bracketed_amount_is_compared_only_in_the_same_currency(reader):
    rules = reader.rules.numbers
    group = {name: at for at, names in enumerate(rules.same_currency) for name in names}
    assert set(group) <= set(rules.currencies)
    for ours, theirs in product(rules.currencies, repeat=2):
        tokens = reader.tokenise(f"Sales were {ours} 5 mn ({theirs} 4 mn).")
        same = group.get(ours, ours) == group.get(theirs, theirs)
        assert len(find_comparisons(tokens, rules)) == same, (ours, theirs)


def test_a_bundle_whose_rules_list_no_spellings_reads_brackets_as_it_was_trained_to(reader):
    numbers = reader.rules.numbers.model_copy(update={"same_currency": []})
    tokenise = Tokeniser(reader.rules.model_copy(update={"numbers": numbers}))
    assert len(find_comparisons(tokenise("Sales were EUR 5 mn ($6 mn)."), numbers)) == 1
