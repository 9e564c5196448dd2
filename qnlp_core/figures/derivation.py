"""The derivation over a sentence's words, and a frame for each phrase in it."""

from collections.abc import Collection, Sequence
from html import escape

from qnlp_core.circuits.gates import Gate
from qnlp_core.explain.path import PathStep, direction, path_steps
from qnlp_core.explain.phrases import Phrase
from qnlp_core.explain.reading import Reading
from qnlp_core.figures.sphere import MAX_LABELLED, Arrow, arrow_traces, short_label
from qnlp_core.figures.style import BY_POLARITY, Frame

WHOLE = "all"  # the frame of the whole sentence
SPHERE = "sphere"
HOW_TO_READ = (
    "Words join in pairs, from the bottom up. Each node is the state of a qubit at that point: "
    "blue points up, orange down, and grey is level."
)
_WAYS = {1: ("↑", "up"), 0: ("", "level"), -1: ("↓", "down")}
_NEARBY = 60  # phrases on each side of the chosen one that get a frame
_MAX_TURNS = 4


def phrase_name(phrase: Phrase) -> str:
    """Its name as a frame, and in a link."""
    return f"{phrase.start}-{phrase.end}"


def _dot(phrase: Phrase) -> str:
    way = direction(phrase)
    depth = 0.45 + 0.55 * abs(phrase.bloch[2])
    style = f"--colour:{BY_POLARITY[way]};--depth:{depth:.0%}"
    return f'<span class="qnlp-dot" style="{style}">{_WAYS[way][0]}</span>'


def _roots(phrases: Sequence[Phrase]) -> list[int]:
    """The phrases that are whole chunks."""
    return list({phrase.chunk: at for at, phrase in enumerate(phrases)}.values())


def derivation_html(phrases: Sequence[Phrase], open_to: Collection[int] | None = None) -> str:
    """A tree for each chunk, whose nodes are buttons. Only those in `open_to` can be chosen."""

    def node(at: int) -> str:
        phrase = phrases[at]
        about = escape(f"{phrase.text}: {_WAYS[direction(phrase)][1]}, z {phrase.bloch[2]:+.2f}")
        usable = open_to is None or at in open_to
        choice = f'data-pick="{phrase_name(phrase)}"' if usable else "disabled"
        button = f'<button {choice} title="{about}" aria-label="{about}">{_dot(phrase)}'
        if not phrase.parts:
            return (
                f'<div class="qnlp-node">{button}<span>{escape(phrase.text)}</span></button></div>'
            )
        parts = "".join(map(node, sorted(phrase.parts, key=lambda part: phrases[part].start)))
        return (
            f'<div class="qnlp-node">{button}</button><div class="qnlp-parts">{parts}</div></div>'
        )

    trees = (
        f'<div class="qnlp-chunk"><small>{phrases[root].chunk + 1}</small>{node(root)}</div>'
        for root in _roots(phrases)
    )
    return f'<div class="qnlp-tree" role="group" aria-label="The phrases">{"".join(trees)}</div>'


def _arrow(phrase: Phrase, dotted: bool = False, prefix: str = "") -> Arrow:
    label = short_label(prefix + phrase.text)
    return Arrow(phrase.bloch, BY_POLARITY[direction(phrase)], label, dotted=dotted)


def _vectors_html(rows: Sequence[tuple[str, Phrase]]) -> str:
    cells = "".join(
        f"<tr><td>{_dot(phrase)}</td><td>{escape(phrase.text)} <small>{escape(role)}</small></td>"
        + "".join(f"<td>{value:+z.2f}</td>" for value in phrase.bloch)
        + "</tr>"
        for role, phrase in rows
    )
    heads = "".join(f"<th>{name}</th>" for name in ("", "", *"xyz"))
    return f'<table class="qnlp-vectors"><tr>{heads}</tr>{cells}</table>'


def _gates_html(gates: Sequence[tuple[Gate, float]], wires: Sequence[str]) -> str:
    """A row for each wire, with each gate in the first column that is free on all its wires."""
    if not gates:
        return ""
    free = [2] * len(wires)
    cells = [f'<span style="grid-area:{row}/1">{name}</span>' for row, name in enumerate(wires, 1)]
    for gate, angle in gates:
        column = max(free[wire] for wire in gate.qubits)
        for wire in gate.qubits:
            free[wire] = column + 1
        place = f"{min(gate.qubits) + 1}/{column}/span {len(gate.qubits)}"
        kind = ' class="qnlp-entangles"' if len(gate.qubits) > 1 else ""
        cells.append(
            f'<b{kind} style="grid-area:{place}">{gate.name}<small>{angle:+.2f}</small></b>'
        )
    return (
        '<p class="qnlp-note">Its gates, with their angles in radians</p>'
        f'<div class="qnlp-gates">{"".join(cells)}</div>'
    )


def _phrase_frame(reading: Reading, at: int, step: PathStep | None) -> Frame:
    phrases = reading.phrases
    phrase, gates = phrases[at], reading.gates_of(phrases[at])
    if step is None or phrase.parts is None:
        way = "is level" if not direction(phrase) else f"points {_WAYS[direction(phrase)][1]}"
        line = f"“{phrase.text}” {way}."
        detail = _vectors_html([("", phrase)]) + _gates_html(gates, ["word"])
        traces = arrow_traces([_arrow(phrase)])
    else:
        line, (head, dependent) = step.text, (phrases[part] for part in phrase.parts)
        rows = [("head", head), (f"dependent ({phrase.relation})", dependent), ("result", phrase)]
        detail = _vectors_html(rows) + _gates_html(gates, ["head", "dep."])
        parts = (_arrow(phrases[part], dotted=True) for part in (step.source, step.actor))
        traces = arrow_traces([_arrow(phrase), *parts])
        traces[0]["meta"] = {"from": 1}  # it glides from the arrow that the step acts on
    return Frame({"line": f"<p>{escape(line)}</p>", "detail": detail}, {SPHERE: traces})


def _whole_frame(reading: Reading, steps: Sequence[PathStep]) -> Frame:
    phrases, strongest = reading.phrases, reading.strongest(reading.verdict_index, MAX_LABELLED)
    roots = [phrases[at] for at in _roots(phrases) if phrases[at].chunk in strongest]
    turns = [step.text for step in steps if step.kind != "keeps"]
    lines = turns[:_MAX_TURNS] or ["Each arrow is all that is kept of one chunk."]
    lines += [f"Play shows {len(turns) - len(lines)} more."] if len(turns) > len(lines) else []
    detail = _vectors_html([(f"chunk {root.chunk + 1}", root) for root in roots])
    arrows = [_arrow(root, prefix=f"{root.chunk + 1}. ") for root in roots]
    html = {"line": f"<p>{'<br>'.join(map(escape, lines))}</p>", "detail": detail}
    return Frame(html, {SPHERE: arrow_traces(arrows)})


def path_frames(reading: Reading, chosen: str) -> tuple[dict[str, Frame], list[str]]:
    """The frames of the whole and of the phrases near the chosen one, and the steps in order."""
    phrases = reading.phrases
    steps = path_steps(reading.sentence.text, phrases)
    names, made_by = list(map(phrase_name, phrases)), {step.phrase: step for step in steps}
    middle = names.index(chosen) if chosen in names else 0
    frames = {
        names[at]: _phrase_frame(reading, at, made_by.get(at))
        for at in range(len(phrases))[max(0, middle - _NEARBY) : middle + _NEARBY]
    }
    return frames | {WHOLE: _whole_frame(reading, steps)}, [names[at] for at in made_by]
