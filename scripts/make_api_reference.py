"""Write docs/api.md from the public signatures and docstrings."""

import inspect
import re
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path
from pkgutil import resolve_name
from typing import Any

PAGE = Path(__file__).parents[1] / "docs" / "api.md"
INTRODUCTION = """# API reference

This page is made from the docstrings by `scripts/make_api_reference.py`. For examples, see
[For researchers](research.md) and [the notebook](first_steps.ipynb). The package is typed, and
`qnlp_core.__version__` is its release. A name that the manual does not show may change."""
SECTIONS = {
    "Entry points": ["qnlp_core:load", "qnlp_core:train", "qnlp_core:read_document"],
    "Models": ["qnlp_core.lens:Lens"],
    "Results": [
        "qnlp_core.explain.record:Explanation",
        "qnlp_core.explain.reading:TextReading",
        "qnlp_core.explain.reading:Reading",
        "qnlp_core.explain.responses:Responses",
        "qnlp_core.backends.tomography:Measurement",
        "qnlp_core.documents.document:Document",
        "qnlp_core.batch.tone:PredictedDocument",
        "qnlp_core.validation.validation:Validation",
    ],
    "Backends": ["qnlp_core.backends.options:Sampling", "qnlp_core.backends.spending:Spending"],
    "Extending": [
        "qnlp_core.explain.interventions.family:Family",
        "qnlp_core.language.lambeq_parser:LambeqParser",
    ],
    "Errors": [
        f"qnlp_core.errors:{kind}Error"
        for kind in ("Lens", "Text", "File", "Bundle", "Record", "Option", "Backend")
    ],
}
_BLOCK = re.compile(r"^(Args|Attributes|Returns|Raises):\n((?:    .*\n?)+)", re.MULTILINE)
_ITEM = re.compile(r"^    ([*\w]+): ", re.MULTILINE)


def _block(found: re.Match[str]) -> str:
    title, body = found.groups()
    if title == "Returns":
        return f"Returns: {' '.join(body.split())}\n"
    items = _ITEM.sub(r"- `\1`: ", re.sub(r"\n {8}", " ", body))
    return items if title == "Args" else f"{title}:\n\n{items}"


def _markdown(thing: object) -> str:
    return _BLOCK.sub(_block, inspect.getdoc(thing) or "").strip()


def parameters(function: Any) -> list[inspect.Parameter]:
    found = inspect.signature(function).parameters.values()
    return [each.replace(annotation=each.empty) for each in found if each.name != "self"]


def _call(function: Any) -> str:
    """The parameters with their defaults, of which a function is given by its name."""
    return re.sub(r"<function (\S+) at \w+>", r"\1", str(inspect.Signature(parameters(function))))


def members(kind: type) -> dict[str, Any]:
    """The public methods and properties that a class defines itself."""
    return {
        name: member
        for name, member in vars(kind).items()
        if name[0] != "_"
        and (
            isinstance(member, property | cached_property)
            or getattr(member, "__name__", "") == name
        )
    }


def _entry(path: str) -> Iterator[str]:
    thing, name = resolve_name(path), path.replace(":", ".")
    if inspect.isfunction(thing):
        yield from (f"### `{name}{_call(thing)}`", _markdown(thing))
        return
    takes_arguments = "Args:" in (thing.__doc__ or "")
    yield from (f"### `{name}{_call(thing) if takes_arguments else ''}`", _markdown(thing))
    for name, member in members(thing).items():
        if member.__doc__:
            call = _call(member) if inspect.isfunction(member) else ""
            yield from (f"#### `{thing.__name__}.{name}{call}`", _markdown(member))


def reference() -> str:
    parts = [INTRODUCTION]
    for title, paths in SECTIONS.items():
        parts += [f"## {title}", *(part for path in paths for part in _entry(path))]
    return "\n\n".join(parts) + "\n"


if __name__ == "__main__":
    PAGE.write_text(reference(), "utf-8")
