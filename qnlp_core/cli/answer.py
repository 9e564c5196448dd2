"""One explanation on a terminal."""

import sys
from collections.abc import Iterator
from typing import TYPE_CHECKING

from qnlp_core.cli.terminal import printable, show
from qnlp_core.explain.rounding import add_up

if TYPE_CHECKING:
    from qnlp_core.explain.record import Explanation

_LISTED_WORDS, _LISTED_TURNS, _BAR = 8, 8, 12
_LEAST = 0.005  # an attribution that would be printed as 0.00 is left out


def _one_line(text: str) -> str:
    return " ".join(text.split())


def _show_shaded(record: "Explanation", largest: float) -> None:
    """On a terminal, words for the target get a blue ground, and those against it a purple one."""
    if not sys.stdout.isatty():
        show(record.text.strip())
        return
    from rich.console import Console
    from rich.text import Text

    text = Text(printable(record.text))
    for word in record.words:
        if (depth := abs(word.attribution) / largest) >= 0.1:
            hue = (40, 120, 210) if word.attribution > 0 else (180, 70, 170)
            ground = ",".join(str(round(value * (0.35 + 0.65 * depth))) for value in hue)
            text.stylize(f"bright_white on rgb({ground})", word.start, word.end)
    Console().print(text, soft_wrap=True)


def _verdict(record: "Explanation") -> Iterator[str]:
    if record.about:
        yield f"For {record.about}:"
    yield record.reason
    spread = record.uncertainty
    for name, value in record.probabilities.items():
        ends = "  (95%: {:.1%} to {:.1%})".format(*spread.probabilities[name]) if spread else ""
        yield f"{name:<10}{value:7.1%}{ends}"
    yield from (f"Needs review: {doubt}" for doubt in record.review_reasons)
    yield from (f"Read “{typed}” as “{read}”." for typed, read in record.corrections)


def _words(record: "Explanation", largest: float) -> Iterator[str]:
    ranked = sorted(record.words, key=lambda word: -abs(word.attribution))
    listed = [word for word in ranked[:_LISTED_WORDS] if abs(word.attribution) >= _LEAST]
    yield f"Words, and what they add to the score for {record.score.target}:"
    rest = [word.attribution for word in ranked[len(listed) :]]
    listed.sort(key=lambda word: word.start)
    parts = add_up([record.score.baseline, *(word.attribution for word in listed), sum(rest)], 2)
    yield f"{parts[0]:+z8.2f}  baseline"
    for word, part in zip(listed, parts[1:-1], strict=True):
        bar = ("+" if word.attribution > 0 else "-") * round(_BAR * abs(word.attribution) / largest)
        yield f"{part:+z8.2f}  {_one_line(word.text):<18} {bar}".rstrip()
    if rest:
        yield f"{parts[-1]:+z8.2f}  {len(rest)} other word(s)"
    yield f"{sum(parts):+z8.2f}  score"


def _circuits(record: "Explanation") -> Iterator[str]:
    if record.turns:
        yield "Where the arrow turns:"
    yield from (f"  {turn.text}" for turn in record.turns[:_LISTED_TURNS])
    if len(record.turns) > _LISTED_TURNS:
        yield f"  {len(record.turns) - _LISTED_TURNS} more turn(s) are in --json and --report."
    if record.chunks:
        yield "Chunks, with their attributions and Bloch vectors:"
    for chunk in record.chunks:
        vector = ", ".join(f"{value:+.2f}" for value in chunk.bloch)
        kept = f"  [{chunk.kept:.1%} of shots kept]" if chunk.kept < 1 else ""
        words = _one_line(chunk.text)
        yield f"{chunk.attribution:+8.2f}  ({vector})  {chunk.type:<6} {words}{kept}"
    if shots := record.measurement:
        yield f"Measured on {record.backend}; {shots.hqc:,.2f} HQC at the prices of {shots.device}."
        if shots.jobs:
            billed = "" if shots.billed is None else f" Nexus billed {shots.billed:,.2f} HQC."
            yield f"Paid for as job {', '.join(shots.jobs)}.{billed}"
        if shots.settling:
            yield shots.settling


def show_answer(record: "Explanation") -> None:
    largest = max(1, *(abs(word.attribution) for word in record.words))
    _show_shaded(record, largest)
    for line in (*_verdict(record), *_words(record, largest), *_circuits(record)):
        show(f"  {line}")
