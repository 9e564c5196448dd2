"""The derivation over the words: to follow the arrow up it, or to choose a phrase on it."""

from collections.abc import Sequence
from functools import partial

from qnlp_core.explain.reading import Reading
from qnlp_core.figures.derivation import SPHERE, WHOLE, derivation_html, path_frames, phrase_name
from qnlp_core.figures.sphere import globe
from qnlp_dashboard import state, widgets
from qnlp_dashboard.stage import figure_html, stage

_PLAYER = (
    "<button data-play>Play</button>"
    '<button data-step="-1" aria-label="Previous step">←</button>'
    '<button data-step="1" aria-label="Next step">→</button>'
)


def follow_the_arrow(reading: Reading) -> None:
    """The tree, and under it the chosen node's arrows and gates. Play goes through every step."""
    chosen = state.linked_value("phrase", WHOLE, [WHOLE, *map(phrase_name, reading.phrases)])
    frames, order = path_frames(reading, chosen)
    stage(
        "path",
        f'{derivation_html(reading.phrases)}<div class="qnlp-columns"><div>'
        f'<div class="qnlp-controls">{_PLAYER if order else ""}'
        f'<button data-pick="{WHOLE}">Whole sentence</button></div>'
        '<div data-slot="line" aria-live="polite"></div><div data-slot="detail"></div></div>'
        f"{figure_html(SPHERE)}</div>",
        {SPHERE: globe(reading.model.card.axes, height=370)},
        csv={SPHERE: widgets.csv_text(reading.phrase_frame())},
        frames=frames,
        order=order,
        chosen=chosen,
        on_pick=partial(state.put, "phrase"),
    )


def choose_phrase(reading: Reading, name: str, open_to: Sequence[int]) -> int:
    """The index of the phrase that the visitor chooses on the tree: at first, `open_to[0]`."""
    phrases = reading.phrases
    offered = {phrase_name(phrases[at]): at for at in open_to}
    chosen = state.linked_value(name, next(iter(offered)), list(offered))
    html = derivation_html(phrases, set(open_to))
    stage(f"tree-{name}", html, {}, chosen=chosen, on_pick=partial(state.put, name))
    return offered[chosen]
