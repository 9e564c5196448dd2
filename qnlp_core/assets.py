"""Where the shipped word lists, parsers, recipes and bundles lie."""

import tomllib
from functools import cache
from importlib.resources import files
from pathlib import Path

ASSETS = Path(str(files("qnlp_assets")))
BUNDLES = ASSETS / "bundles"
PARSERS = ASSETS / "parsers"
RECIPES = ASSETS / "recipes"
WORDS = ASSETS / "words"


@cache
def examples() -> dict[str, str]:
    """Example sentences, by a short name."""
    return tomllib.loads((ASSETS / "examples.toml").read_text("utf-8"))
