"""The typed sentence as HTML, with its words shaded by attribution or its edits marked."""

from collections.abc import Sequence
from html import escape

from qnlp_core.explain.edits import Edit
from qnlp_core.explain.record import Explanation
from qnlp_core.figures.style import AGAINST, class_colours

_FULL_COLOUR = 1.5  # an attribution of this size, or the sentence's largest, gets the deepest shade
_UNDERLINED = 0.1  # of that size
_SENTENCE = (
    '<div class="qnlp-sentence" style="font-size:1.2em;line-height:2;white-space:pre-wrap;'
    'overflow-wrap:anywhere">{}</div>'
)


def _with_markup(text: str, pieces: Sequence[Edit]) -> str:
    """The text, escaped, with HTML in place of some of its spans. They come in order."""
    parts, at = [], 0
    for start, end, html in pieces:
        parts += [escape(text[at:start]), html]
        at = end
    return _SENTENCE.format("".join(parts) + escape(text[at:]))


def _shaded(content: str, colour: str, depth: float, title: str = "") -> str:
    """`depth` runs from -1 to 1. The underline repeats its sign, for those who see no colours."""
    colour, style = (colour, "solid") if depth >= 0 else (AGAINST, "dotted")
    line = f"border-bottom:3px {style} {colour};" if abs(depth) >= _UNDERLINED else ""
    return (
        f'<span title="{title}" style="background:{colour}{round(130 * abs(depth)):02x};{line}'
        f'border-radius:3px;padding:1px">{content}</span>'
    )


def sentence_html(record: Explanation) -> str:
    """Each word shaded, with a number before each chunk. A record of 0.1.0 has only chunks."""
    colour, spans = class_colours(list(record.probabilities))[record.score.target], record.spans
    largest = max([_FULL_COLOUR, *(abs(span.attribution) for span in spans)])
    numbers = {
        chunk.start: f'<span data-chunk="{number}" '
        f'title="{escape(chunk.text)}: {chunk.attribution:+.2f}"></span>'
        for number, chunk in enumerate(record.chunks, 1)
    }
    pieces = [
        (
            span.start,
            span.end,
            numbers.get(span.start, "")
            + _shaded(
                escape(span.text), colour, span.attribution / largest, f"{span.attribution:+.2f}"
            ),
        )
        for span in spans
    ]
    target = escape(record.score.target)
    return (
        "<style>[data-chunk]::before{content:attr(data-chunk);font-size:.6em;vertical-align:super;"
        "opacity:.75;margin-right:2px}</style>"
        f"{_with_markup(record.text, pieces)}"
        f'<div style="font-size:.85em;margin-top:.5em">{_shaded(f"for {target}", colour, 0.7)} '
        f"&nbsp;{_shaded(f'against {target}', colour, -0.7)}"
        " &nbsp;A deeper shade is a larger attribution.</div>"
    )


def edits_html(text: str, edits: Sequence[Edit]) -> str:
    """The text with the old words struck out, and the new ones underlined beside them."""
    pieces = [
        (
            start,
            end,
            f'<del style="opacity:.7">{escape(text[start:end])}</del>'
            + (f' <ins style="font-weight:700">{escape(new)}</ins>' if new else ""),
        )
        for start, end, new in sorted(edits)
    ]
    return _with_markup(text, pieces)
