"""`qnlp phrase`."""

from typing import Annotated

from typer import Argument, Option

from qnlp_core.backends.options import EXACT, FREE, Sampling
from qnlp_core.cli.reading import read_sentence
from qnlp_core.cli.terminal import Model, Text, show, show_table
from qnlp_core.errors import OptionError


def _vector(values: "list[float] | tuple[float, ...]") -> str:
    return f"({', '.join(f'{value:+.2f}' for value in values)})"


def phrase(
    text: Text,
    words: Annotated[
        str | None, Argument(help="The phrase, or START:END. Left out, all are listed.")
    ] = None,
    model: Model = "default",
    about: Annotated[str | None, Option(help="Give the verdict for this name in the text.")] = None,
    backend: Annotated[str, Option(help=f"Also measure it on: {', '.join(FREE[1:])}.")] = EXACT,
    shots: Annotated[int, Option(help="Shots in each of the three bases.")] = 1000,
    seed: int = 0,
    swap: Annotated[
        tuple[str, str] | None,
        Option(metavar="TEXT WORDS", help="Also swap in this phrase of another sentence."),
    ] = None,
) -> None:
    """Show a phrase's arrow, and what shrinking, turning or deleting it does to the verdict."""
    text = read_sentence(text)
    if Sampling(backend, shots, seed).backend not in FREE:
        raise OptionError(f"{backend} costs money. Use lens.measure in Python, with a cap.")
    if words is None and (swap or backend != EXACT):
        raise OptionError("--swap and --backend need a phrase, after the text.")

    import pandas as pd

    import qnlp_core
    from qnlp_core.explain.interventions import PHRASE_FAMILIES
    from qnlp_core.explain.phrases import find_phrase

    lens = qnlp_core.load(model)
    reading = lens.read(text, about).chunked
    label, phrases = lens.classes[reading.verdict_index], reading.phrases
    chosen = None if words is None else find_phrase(phrases, words)
    families = [*PHRASE_FAMILIES.values(), *([lens.swap(*swap)] if swap else [])]
    show(f"{label.capitalize()}, {reading.probabilities[reading.verdict_index]:.1%}")
    show(f"  {'place':>9}  {'Bloch vector':<21}  {'adds':>6}  phrase")
    listed = range(len(phrases)) if chosen is None else [*(phrases[chosen].parts or ()), chosen]
    for each in (phrases[at] for at in listed):
        place, gain = f"{each.start}:{each.end}", reading.word_attributions[each.words].sum(0)
        typed = " ".join(each.text.split())
        show(f"  {place:>9}  {_vector(each.bloch)}  {gain[reading.verdict_index]:+6.2f}  {typed}")
    if chosen is None:
        return
    span = phrases[chosen].start, phrases[chosen].end
    if backend != EXACT:
        found = lens.measure(text, span, about=about, backend=backend, shots=shots, seed=seed)
        bloch, error = _vector(found.bloch[0].tolist()), found.errors.max()
        show(f"Measured on {backend}: {bloch}, with standard errors of up to {error:.3f}")
    rows = [
        {"change": family.name, f"p({label}) at -1": responses.probabilities[0, 0]}
        | responses.metrics().model_dump(include={"dc", "pr", "mvr"})
        for family in families
        if (responses := lens.intervene(text, family, span, about)).cases
    ]
    show_table(pd.DataFrame(rows).astype(dict.fromkeys(("dc", "pr", "mvr"), float)))
