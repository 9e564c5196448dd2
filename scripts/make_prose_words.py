"""Write `terms.txt` and `frequent.txt` of `assets/words`, from the text that `open` learns from.

A term is a word that the other lists lack and that is seldom written with a capital in
mid-sentence, as "nonperforming" is. Abbreviations such as "NPLs" come from `abbreviations.txt`.
"""

import re
from collections import Counter
from pathlib import Path

import typer

from qnlp_core.assets import RECIPES, WORDS
from qnlp_core.language.rules import read_rules
from qnlp_core.language.tokens import Tokeniser
from qnlp_core.training.data import load_data
from qnlp_core.training.grammar import grammar_text
from qnlp_core.training.recipe import read_recipe

LEAST_COUNT = 3
FREQUENT = 4000
_WORD = re.compile(r"(?<=[a-z,] )[A-Za-z]{3,}\b(?!['’]t)")


def main(data: Path) -> None:
    """DATA holds the data files."""
    texts = load_data(read_recipe(RECIPES / "open.toml"), data).split("train")["text"]
    counts = Counter(word for text in texts for word in _WORD.findall(text))
    lower = {
        word: count
        for word, count in counts.most_common()
        if word.islower() and count >= max(LEAST_COUNT, counts[word.title()] / 2)
    }
    known = Tokeniser(read_rules().model_copy(update={"terms": []})).keys
    terms = {word for word in lower if word not in known and len(word) > 4}
    terms |= set((WORDS / "abbreviations.txt").read_text("utf-8").split())
    grammars = " ".join(map(grammar_text, RECIPES.glob("*.grammar")))
    terms |= {word for word in re.findall(r"\b[a-z]{3,}\b", grammars) if word not in known}
    frequent = [word for word in lower if len(word) > 3 and known.get(word, word) == word]
    for name, words in (("terms", sorted(terms)), ("frequent", frequent[:FREQUENT])):
        (WORDS / f"{name}.txt").write_text("\n".join(words) + "\n", "utf-8")


if __name__ == "__main__":
    typer.run(main)
