"""CCG categories for a chunk's derivation. Every step is a function application."""

from dataclasses import dataclass

from qnlp_core.language.chunks import SUBJECTS, Chunk

_ARGUMENTS = dict.fromkeys(
    (*SUBJECTS, "dobj", "pobj", "dative", "attr", "oprd"), "NP"
) | dict.fromkeys(("ccomp", "xcomp", "pcomp", "acomp"), "S")
# A modifier of X has twice the wires of X. Past this width it is made an argument instead.
_WIDEST_MODIFIED = 2


@dataclass(frozen=True)
class Functor:
    result: "Category"
    slash: str  # "/" takes its argument on the right, "\\" on the left
    argument: "Category"

    def __str__(self) -> str:
        result, argument = (
            part if isinstance(part, str) else f"({part})" for part in (self.result, self.argument)
        )
        return f"{result}{self.slash}{argument}"


Category = str | Functor


@dataclass(frozen=True)
class Constituent:
    """A node of the derivation: a word, or a functor applied to its argument."""

    category: Category
    word: int  # the head word's index in the chunk
    parts: "tuple[Constituent, Constituent] | None" = None  # functor, argument

    @property
    def forward(self) -> bool:
        """Whether the functor stands on the left."""
        return self.parts is not None and self.parts[0].word < self.parts[1].word

    def leaves(self) -> "list[Constituent]":
        """The words, left to right."""
        if self.parts is None:
            return [self]
        return sorted(self.parts[0].leaves() + self.parts[1].leaves(), key=lambda leaf: leaf.word)


def wires(category: Category) -> int:
    """The number of wires in its pregroup type."""
    return 1 if isinstance(category, str) else wires(category.result) + wires(category.argument)


def derivation(chunk: Chunk) -> Constituent:
    """Give each phrase its category, from the chunk's type down."""

    def phrase(head: int, category: Category, before: int) -> Constituent:
        at = next((i for i in reversed(range(before)) if chunk.steps[i].head == head), None)
        if at is None:
            return Constituent(category, head)
        _, dependent, relation = chunk.steps[at]
        toward, back = "/\\" if head < dependent else "\\/"
        if relation in _ARGUMENTS or wires(category) > _WIDEST_MODIFIED:
            argument = _ARGUMENTS.get(relation, "NP")
            functor = phrase(head, Functor(category, toward, argument), at)
            return Constituent(category, head, (functor, phrase(dependent, argument, at)))
        modifier = phrase(dependent, Functor(category, back, category), at)
        return Constituent(category, head, (modifier, phrase(head, category, at)))

    return phrase(chunk.root, chunk.type.split("[")[0], len(chunk.steps))


def word_table(chunk: Chunk) -> list[dict[str, str]]:
    """Each word with its category and its rewrite, for people to read."""
    return [
        {
            "word": word.text,
            "CCG type": str(leaf.category),
            "rewritten to": word.label if word.rule else "",
            "rule": word.rule.replace("_", " "),
        }
        for word, leaf in zip(chunk.words, derivation(chunk).leaves(), strict=True)
    ]
