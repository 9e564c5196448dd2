"""The libraries that only some users need."""

import importlib
import sys
from types import ModuleType

from qnlp_core.errors import LensError

DISTRIBUTION = "qnlp-lens"


class MissingExtra(LensError):
    """An optional library that is not installed, with the command that installs it."""

    def __init__(self, extra: str, command: str) -> None:
        self.advice, self.command = f"This needs the {extra} extra. Install it with:", command
        super().__init__(f"{self.advice} {command}")


def require(module: str, extra: str) -> ModuleType:
    """Import an optional library. If it is missing, the error says how to install its extra."""
    try:
        return importlib.import_module(module)
    except ModuleNotFoundError as error:
        from importlib.metadata import requires

        listed = (line.partition(";") for line in requires(DISTRIBUTION) or [])
        wanted = " ".join(f'"{name}"' for name, _, marker in listed if f'"{extra}"' in marker)
        python = f'"{sys.executable}"' if " " in sys.executable else sys.executable
        raise MissingExtra(extra, f"{python} -m pip install {wanted}") from error
