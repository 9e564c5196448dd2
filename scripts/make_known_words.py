"""Choose the words that a model may know. Any other word counts as a name.

A word is known if a spelling dictionary has it and people write it in lower case more often than
with a capital, by the order of frequency in a spaCy pipeline's vectors. So "dividend" is known and
"Ford" is a name, however either is typed.
"""

import re
from pathlib import Path

import spacy
import typer

from qnlp_core.assets import RECIPES, WORDS
from qnlp_core.language.rules import read_rules
from qnlp_core.language.tokens import Tokeniser
from qnlp_core.training.grammar import grammar_text

COMMON_RANK, RARE_RANK = 150_000, 200_000
# Terms of trade that everyday text mostly capitalises, or seldom uses.
JARGON = WORDS / "jargon.txt"


def _spelled(folder: Path, size: str) -> set[str]:
    paths = (folder / f"{country}-english{size}" for country in ("american", "british"))
    return {word for path in paths for word in path.read_text("utf-8").split()}


def _save(name: str, words: set[str]) -> None:
    (WORDS / name).write_text("\n".join(sorted(words)) + "\n", "utf-8")


def main(pipeline: Path, dictionaries: Path) -> None:
    """PIPELINE is en_core_web_lg. DICTIONARIES holds SCOWL's lists, as Debian names them."""
    vocab = spacy.load(pipeline).vocab
    rank = {vocab.strings[key]: i for i, key in enumerate(vocab.vectors.key2row)}
    spelled = _spelled(dictionaries, "")
    known = set(JARGON.read_text("utf-8").split()) | {"a", "i"}
    for word in spelled:
        if re.fullmatch("[a-z]{2,}", word) and rank.get(word, COMMON_RANK) < COMMON_RANK:
            also_a_name = word.title() in spelled
            if not also_a_name or rank[word] < 1.5 * rank.get(word.title(), COMMON_RANK):
                known.add(word)
    _save("known.txt", known)

    tokenise = Tokeniser(read_rules().model_copy(update={"rare": []}))
    texts = [grammar_text(path) for path in RECIPES.glob("*.grammar")]
    texts += [
        word
        for word in _spelled(dictionaries, "-huge")
        if re.fullmatch("[a-z]{5,}", word)
        and rank.get(word, RARE_RANK) < min(RARE_RANK, rank.get(word.title(), RARE_RANK))
    ]
    _save("rare.txt", {word for text in texts for t in tokenise(text) for word in t.unknown})


if __name__ == "__main__":
    typer.run(main)
