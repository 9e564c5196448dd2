"""A chunk as a lambeq CCG tree and diagram. lambeq is slow to import, so import this late."""

from lambeq import CCGRule, CCGTree, CCGType
from lambeq.backend.grammar import Diagram

from qnlp_core.language.ccg import Category, Constituent, derivation
from qnlp_core.language.chunks import Chunk

ATOMS = {"S": CCGType.SENTENCE, "NP": CCGType.NOUN_PHRASE, "PP": CCGType.PREPOSITIONAL_PHRASE}


def _ccg_type(category: Category) -> CCGType:
    if isinstance(category, str):
        return ATOMS[category]
    return _ccg_type(category.result).slash(category.slash, _ccg_type(category.argument))


def ccg_tree(chunk: Chunk) -> CCGTree:
    """The derivation, with each word under its rewritten label."""

    def tree(phrase: Constituent) -> CCGTree:
        category = _ccg_type(phrase.category)
        if phrase.parts is None:
            return CCGTree(chunk.words[phrase.word].label, biclosed_type=category)
        parts = phrase.parts if phrase.forward else phrase.parts[::-1]
        rule = CCGRule.FORWARD_APPLICATION if phrase.forward else CCGRule.BACKWARD_APPLICATION
        return CCGTree(rule=rule, biclosed_type=category, children=map(tree, parts))

    return tree(derivation(chunk))


def diagram(chunk: Chunk) -> Diagram:
    """The chunk's string diagram, with a cup for each application."""
    return ccg_tree(chunk).to_diagram()
