"""Changing a recipe, checking its ansatz, head and sizes, and turning a lambeq ansatz into data."""

import inspect
from collections.abc import Mapping
from typing import Any

from pydantic import ValidationError

from qnlp_core.circuits.words import WordCircuits
from qnlp_core.errors import OptionError, first_problem
from qnlp_core.models.network import ANSATZE, HEADS
from qnlp_core.training.recipe import Recipe

LAMBEQ = "lambeq"
# A word's parameters are the angles themselves, so they need far larger steps than a network's.
_ANGLE_RATES = {"learning_rate": 0.1, "head_rate": 0.1}


def changed(recipe: Recipe, settings: Mapping[str, Any]) -> Recipe:
    """The recipe with some fields set, each by its dotted name, such as "schedule.epochs"."""
    fields = recipe.model_dump(exclude_unset=True)
    for name, value in settings.items():
        *tables, last = name.split(".")
        table = fields
        for part in tables:
            if not isinstance(table := table.setdefault(part, {}), dict):
                raise OptionError(f"A recipe has no setting {name!r}.")
        table[last] = value
    if fields.get("start_from") and {"ansatz", "head", "sizes"} & {
        n.split(".")[0] for n in settings
    }:
        raise OptionError("A model that starts from another has its ansatz, sizes and head.")
    try:
        return Recipe.model_validate(fields)
    except ValidationError as error:
        raise OptionError(f"{first_problem(error)}.") from error


def lambeq_settings(ansatz: Any, sizes: Mapping[str, Any]) -> dict[str, Any]:
    """A recipe's `ansatz` and `sizes` for a lambeq ansatz, given by name, class or instance."""
    from qnlp_core.training.lambeq_ansatz import find_ansatz, lambeq_names, word_circuits

    found = find_ansatz(ansatz) if isinstance(ansatz, str) else ansatz
    if found is None:
        names = ", ".join([*(name for name in ANSATZE if name != LAMBEQ), *lambeq_names()])
        raise OptionError(f"There is no ansatz {ansatz!r}. Choose from: {names}, or module:Class.")
    circuits = word_circuits(found, sizes).model_dump(mode="json")
    return {"ansatz": LAMBEQ, "sizes": {"circuits": circuits}}


def _check_sizes(recipe: Recipe) -> None:
    kinds = (kind for kind in ANSATZE[recipe.ansatz].__mro__ if "__init__" in vars(kind))
    known = {
        name
        for kind in kinds
        for name, parameter in inspect.signature(vars(kind)["__init__"]).parameters.items()
        if parameter.annotation is int and parameter.default is not parameter.empty
    }
    for name, value in recipe.sizes.items():
        if name not in known or not isinstance(value, int) or value < 0:
            raise OptionError(
                f"The {recipe.ansatz} ansatz has no size {name} = {value!r}. "
                f"Its sizes are whole numbers: {', '.join(sorted(known)) or 'it has none'}."
            )


def settled(recipe: Recipe) -> Recipe:
    """The recipe with an ansatz from `ANSATZE`, and with defaults that suit that ansatz."""
    if recipe.head not in HEADS:
        raise OptionError(f"There is no head {recipe.head!r}. Choose from: {', '.join(HEADS)}.")
    if recipe.ansatz not in ANSATZE or (recipe.ansatz == LAMBEQ and "circuits" not in recipe.sizes):
        recipe = recipe.model_copy(update=lambeq_settings(recipe.ansatz, recipe.sizes))
    name, most = recipe.ansatz, ANSATZE[recipe.ansatz].most_words
    if recipe.ansatz == LAMBEQ:
        circuits = WordCircuits.model_validate(recipe.sizes["circuits"])
        name, most = f"{circuits.name} ansatz, with these qubits,", circuits.most_words
        if "learning_rate" not in recipe.schedule.model_fields_set:
            rates = _ANGLE_RATES | recipe.schedule.model_dump(exclude_unset=True)
            recipe = recipe.model_copy(
                update={"schedule": recipe.schedule.model_copy(update=rates)}
            )
    else:
        _check_sizes(recipe)
        name += " ansatz"
    if recipe.max_words > most and "max_words" in recipe.model_fields_set:
        raise OptionError(f"The {name} takes max_words of at most {most}.")
    return recipe.model_copy(update={"max_words": min(recipe.max_words, most)})
