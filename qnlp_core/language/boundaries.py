"""Where a sentence is cut: at weak links of its parse, under the paper's seven rules (3.2)."""

from collections.abc import Iterator, Sequence
from itertools import accumulate, pairwise

from qnlp_core.language.parser import Parse
from qnlp_core.language.roles import OPPOSED
from qnlp_core.language.rules import BoundaryRules
from qnlp_core.language.tokens import MARKS, URL
from qnlp_core.language.words import Word

_JOINERS = frozenset((",", ";", ":", "and", "but", "yet"))
_FINITE = ("VBD", "VBZ", "VBP", "MD")
_PAST_ENDINGS = ("ed", "rose", "grew", "fell", "ank", "slid", "leapt")
_SUBJECT_TAGS = ("NN", "PR", "EX")
_PULL = 0.15
_BOND = 100.0  # gives way only where a chunk would otherwise pass its limit


def _bonds(words: Sequence[Word], parse: Parse, rules: BoundaryRules) -> Iterator[int]:
    """The words that stay with the next one. Rule 3, names, is the tokeniser's too."""
    for at, word in enumerate(words[:-1]):
        following, head = words[at + 1], parse.heads[at]
        if parse.relations[at] == "auxpass" and at < head <= at + 3:  # 1: passives
            yield from range(at, head)
        if word.key in rules.fixed_participles and at and words[at - 1].label == "BE":
            yield from (at - 1, at) if following.key == "to" else (at - 1,)  # 1: fixed expressions
        if word.rule == "compound_preposition":  # 2
            yield at
        if word.tag == following.tag == "NNP" and parse.relations[at] == "compound":  # 3
            yield at
        if word.key == "as":  # 5: "as (widely) expected" joins the clause after it
            last = at + 2 if following.tag == "RB" else at + 1
            if last < len(words) and words[last].tag in ("VBN", "VBD"):
                yield from range(at, min(last + 1, len(words) - 1))
        if word.key == "to" and following.tag == "VB":  # 6: infinitives
            yield from (at - 1, at) if at else (at,)
        if at == 0 and word.key in rules.discourse_markers:  # 7
            yield at


def _gap_weights(words: Sequence[Word], parse: Parse, rules: BoundaryRules) -> list[float]:
    """For each word, the weight of the links that cross the gap after it."""
    changes, links, usual = [0.0] * len(words), rules.links, rules.link
    for at, (head, relation) in enumerate(zip(parse.heads, parse.relations, strict=True)):
        weight = links.get(relation, usual)
        left, right = (at, head) if at < head else (head, at)
        changes[left] += weight
        changes[right] -= weight
    weights = [round(weight, 6) for weight in accumulate(changes)]
    for at in _bonds(words, parse, rules):
        weights[at] += _BOND
    for at, word in enumerate(words):
        if word.key == URL:  # 4: a chunk of its own
            weights[at] = weights[at - 1] = 0.0
    return weights


def _is_verb(word: Word) -> bool:
    """Whether it can be a clause's own verb. In a long list the tagger takes "rose" for a noun."""
    return word.tag in _FINITE or (word.rule == "movement" and word.key.endswith(_PAST_ENDINGS))


def _is_clause(run: Sequence[Word]) -> bool:
    """Whether it has a verb with a subject before it, and is no relative clause."""
    words = [word for word in run if word.key not in _JOINERS]
    verb = next((at for at, word in enumerate(words) if _is_verb(word)), 0)
    has_subject = any(word.tag[:2] in _SUBJECT_TAGS for word in words[:verb])
    return has_subject and not any(word.tag[0] == "W" for word in words[:verb])


def clause_starts(words: Sequence[Word], scopes: Sequence[str]) -> set[int]:
    """Where in the text a clause follows another, or a contrast opens or closes at a comma.

    `words` include the punctuation. It goes by their tags alone, since no parse of a long list of
    clauses can be trusted.
    """
    edges = [at for at, word in enumerate(words) if word.key in _JOINERS]
    if not edges:
        return set()
    starts, after_clause = set(), False
    for first, last in pairwise([0, *edges, len(words)]):
        run = words[first:last]
        opening, is_clause = next((w for w in run if w.key not in MARKS), None), _is_clause(run)
        turn = {scopes[first], scopes[max(first - 1, 0)]}
        contrasts = len(turn) == 2 and not turn.isdisjoint(OPPOSED)
        if opening and (run[0].key == ";" or contrasts or (after_clause and is_clause)):
            starts.add(opening.start)
        after_clause = after_clause or is_clause
    return starts


def chunk_spans(
    words: Sequence[Word], parse: Parse, rules: BoundaryRules, max_words: int, starts: set[int]
) -> Iterator[range]:
    """Runs of words, in order, that cover the sentence. One begins at each offset in `starts`."""
    weights = _gap_weights(words, parse, rules)
    ends = [
        at + 1
        for at, weight in enumerate(weights[:-1])
        if weight < rules.cut_below or (words[at + 1].start in starts and weight < _BOND)
    ]
    waiting = list(zip([0, *ends], [*ends, len(words)], strict=True))[::-1]
    while waiting:
        first, last = waiting.pop()
        if last - first <= max_words:
            yield range(first, last)
            continue
        # The weakest gap nearby, with a small pull to the middle so that no stub is cut off.
        reach = min(last, first + 2 * max_words)
        middle = (first + reach) / 2
        _, cut = min(
            (weights[end - 1] + _PULL * abs(end - middle), end) for end in range(first + 1, reach)
        )
        waiting += [(cut, last), (first, cut)]
