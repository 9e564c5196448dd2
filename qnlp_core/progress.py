"""How long jobs tell an interface where they are."""

from collections.abc import Callable

Progress = Callable[[str, int, int], None]  # what is being done, how much is done, out of how much


def quiet(task: str, done: int, total: int) -> None:
    """A `Progress` that tells nobody."""
