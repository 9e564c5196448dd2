"""Our sentence splitter beside three others, on real sentences joined five at a time.

pip install pysbd nupunkt sentencex
python -m benchmarks.sentences FILE     # one sentence on each line
"""

import random
import sys
import time
from collections.abc import Callable, Iterable
from pathlib import Path

from qnlp_core.language.rules import read_rules
from qnlp_core.language.sentences import split_sentences

SENTENCES, JOINED = 3000, 5


def splitters() -> dict[str, Callable[[str], Iterable[str]]]:
    import nupunkt
    import pysbd
    import sentencex

    rules = read_rules().boundaries
    return {
        "ours": lambda text: split_sentences(text, rules),
        "pysbd": pysbd.Segmenter().segment,
        "nupunkt": nupunkt.sent_tokenize,
        "sentencex": lambda text: sentencex.segment("en", text),
    }


def share_whole(split: Callable[[str], Iterable[str]], sentences: list[str]) -> float:
    groups = [sentences[at : at + JOINED] for at in range(0, len(sentences), JOINED)]
    found = ({piece.strip() for piece in split(" ".join(group))} for group in groups)
    whole = sum(s in got for group, got in zip(groups, found, strict=True) for s in group)
    return whole / len(sentences)


def main(path: Path) -> None:
    lines = [line for line in path.read_text("utf-8").splitlines() if line.endswith(".")]
    candidates = splitters()
    # A line that every splitter cuts holds two sentences, so it is no reference.
    sentences = [
        line
        for line in random.Random(0).sample(lines, SENTENCES)
        if any(len(list(split(line))) == 1 for split in candidates.values())
    ]
    print(f"Of {len(sentences):,} sentences, whole as typed, in lower case and in upper case:")
    for name, split in candidates.items():
        started = time.process_time()
        cases = (str, str.lower, str.upper)
        shares = [f"{share_whole(split, list(map(case, sentences))):.1%}" for case in cases]
        speed = len(cases) * len(sentences) / (time.process_time() - started)
        print(f"{name:10}", *shares, f"{speed:,.0f} a second")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
