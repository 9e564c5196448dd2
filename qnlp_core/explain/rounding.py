"""Rounding numbers that are shown beside their sum."""

import math
from collections.abc import Sequence


def add_up(parts: Sequence[float], digits: int) -> list[float]:
    """The parts, each rounded up or down so that they add up to their rounded sum.

    Those nearest to the next digit go up (the largest remainder method).

    >>> add_up([0.334, 0.333, 0.333], 2)
    [0.34, 0.33, 0.33]
    """
    scaled = [part * 10**digits for part in parts]
    whole = [math.floor(value) for value in scaled]
    spare = round(math.fsum(scaled)) - sum(whole)
    for at in sorted(range(len(parts)), key=lambda at: whole[at] - scaled[at])[:spare]:
        whole[at] += 1
    return [value / 10**digits for value in whole]
