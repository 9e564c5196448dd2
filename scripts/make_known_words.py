"""Choose the words that a model may know. Any other word counts as a name.

A word is known if a spelling dictionary has it and people write it in lower case more often than
with a capital, by the order of frequency in a spaCy pipeline's vectors. So "dividend" is known and
"Ford" is a name, however either is typed.
"""

import re
from pathlib import Path

import spacy
import typer

from qnlp_core.assets import WORDS

RAREST_RANK = 150_000
# Terms of trade that everyday text mostly capitalises, or seldom uses.
JARGON = WORDS / "jargon.txt"


def main(pipeline: Path, dictionaries: list[Path]) -> None:
    """PIPELINE is en_core_web_lg; DICTIONARIES have one word a line."""
    vocab = spacy.load(pipeline).vocab
    rank = {vocab.strings[key]: i for i, key in enumerate(vocab.vectors.key2row)}
    spelled = {word for path in dictionaries for word in path.read_text("utf-8").split()}
    known = set(JARGON.read_text("utf-8").split()) | {"a", "i"}
    for word in spelled:
        if re.fullmatch("[a-z]{2,}", word) and rank.get(word, RAREST_RANK) < RAREST_RANK:
            also_a_name = word.title() in spelled
            if not also_a_name or rank[word] < 1.5 * rank.get(word.title(), RAREST_RANK):
                known.add(word)
    (WORDS / "known.txt").write_text("\n".join(sorted(known)) + "\n", "utf-8")


if __name__ == "__main__":
    typer.run(main)
