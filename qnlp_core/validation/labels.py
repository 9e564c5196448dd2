"""From a file's own spellings of its labels to a model's classes."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence

from qnlp_core.errors import FileError, OptionError
from qnlp_core.files.labelled import class_name
from qnlp_core.models.polarity import as_class

LEAVE_OUT = ""
_WHOLE_NUMBER = re.compile(r"\+?(-?\d+)(?:\.0*)?")
_MOST_NAMED = 8


def spelling(label: object) -> str:
    """A label in lower case. pandas writes 1 as 1.0 in a column that has a gap.

    >>> [spelling(label) for label in (" Very  Good", "1.0", "+1", -1, "0.5")]
    ['very good', '1', '1', '-1', '0.5']
    """
    name = class_name(str(label))
    return found[1] if (found := _WHOLE_NUMBER.fullmatch(name)) else name


def parse_mapping(text: str) -> dict[str, str]:
    """The mapping that `--labels` gives.

    >>> parse_mapping("Bullish=positive, -1=negative,mixed=")
    {'bullish': 'positive', '-1': 'negative', 'mixed': ''}
    """
    mapping: dict[str, str] = {}
    for pair in filter(str.strip, text.split(",")):
        label, _, name = pair.rpartition("=")
        if not label.strip():
            raise OptionError(f"{pair.strip()!r} is not of the form LABEL=CLASS.")
        if mapping.setdefault(spelling(label), class_name(name)) != class_name(name):
            raise OptionError(f"The label {label.strip()!r} is given two classes.")
    return mapping


def proposed(labels: Iterable[str], classes: Sequence[str]) -> dict[str, str | None]:
    """For each spelling, the most common first, the class that it plainly means, or None.

    A number is never guessed, since public data sets disagree about 0, 1 and 2.
    """
    by_spelling = {spelling(name): name for name in classes}
    found = (label for label, _ in Counter(labels).most_common() if label)
    return {
        label: by_spelling.get(label) or by_spelling.get(as_class(label, classes))
        for label in found
    }


def label_mapping(
    labels: Sequence[str],
    classes: Sequence[str],
    given: Mapping[str, str],
    column: str,
    option: str,
) -> dict[str, str]:
    """The class of each spelling in a column: the one given, or else the one proposed.

    Args:
        labels: The column's cells, each through `spelling`.
        classes: The model's.
        given: The user's choices. A spelling that is mapped to "" is left out.
        column: The column's name, for an error.
        option: The option by which the user gives choices, for an error.
    """
    known = ", ".join(classes)
    chosen = {spelling(label): class_name(name) for label, name in given.items()}
    for name in chosen.values():
        if name not in (*classes, LEAVE_OUT):
            raise OptionError(
                f"{option} names the class {name!r}. The model's classes are: {known}."
            )
    mapping = {label: chosen.get(label, name) for label, name in proposed(labels, classes).items()}
    if unknown := [label for label, name in mapping.items() if name is None]:
        listed = ", ".join(f"{label!r:.40}" for label in unknown[:_MOST_NAMED])
        more = f" and {len(unknown) - _MOST_NAMED:,} more" if len(unknown) > _MOST_NAMED else ""
        raise FileError(
            f"The column {column!r} has labels that are not classes: {listed}{more}. The classes "
            f"are: {known}. Map them with {option} LABEL=CLASS,... or leave one out with LABEL=."
        )
    return {label: name for label, name in mapping.items() if name is not None}
