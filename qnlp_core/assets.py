"""Where the shipped word lists, parsers, recipes and bundles lie."""

from importlib.resources import files
from pathlib import Path

ASSETS = Path(str(files("qnlp_assets")))
BUNDLES = ASSETS / "bundles"
PARSERS = ASSETS / "parsers"
RECIPES = ASSETS / "recipes"
WORDS = ASSETS / "words"
