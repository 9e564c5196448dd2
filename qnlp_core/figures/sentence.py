"""The typed sentence as HTML, with its chunks coloured by attribution."""

from html import escape

from qnlp_core.explain.record import Explanation
from qnlp_core.figures.style import AGAINST, class_colours

_FULL_COLOUR = 1.5  # an attribution of this size, or the sentence's largest, gets the deepest shade


def _marked(content: str, colour: str, depth: float, supports: bool) -> str:
    """The underline repeats the sign for those who cannot tell the colours apart."""
    shade, line = round(20 + 100 * depth), "solid" if supports else "dotted"
    return (
        f'<span style="background:{colour}{shade:02x};border-bottom:3px {line} {colour};'
        f'border-radius:3px;padding:1px 2px">{content}</span>'
    )


def sentence_html(record: Explanation) -> str:
    colour = class_colours(list(record.probabilities))[record.score.target]
    largest = max(_FULL_COLOUR, *(abs(chunk.attribution) for chunk in record.chunks))
    parts, at = [], 0
    for number, chunk in enumerate(record.chunks, 1):
        supports = chunk.attribution >= 0
        depth = abs(chunk.attribution) / largest
        marked = _marked(escape(chunk.text), colour if supports else AGAINST, depth, supports)
        parts += [
            escape(record.text[at : chunk.start]),
            f'<span data-chunk="{number}" title="{chunk.attribution:+.2f}">{marked}</span>',
        ]
        at = chunk.end
    target = escape(record.score.target)
    return (
        "<style>[data-chunk]::before{content:attr(data-chunk);font-size:.6em;vertical-align:super;"
        "opacity:.75;margin-right:2px}</style>"
        '<div class="qnlp-sentence" style="font-size:1.2em;line-height:2;white-space:pre-wrap;'
        f'overflow-wrap:anywhere">{"".join(parts)}{escape(record.text[at:])}</div>'
        "<div "
        f'style="font-size:.85em;margin-top:.5em">{_marked(f"for {target}", colour, 0.7, True)} '
        f"&nbsp;{_marked(f'against {target}', AGAINST, 0.7, False)}"
        " &nbsp;A deeper shade is a larger share.</div>"
    )
