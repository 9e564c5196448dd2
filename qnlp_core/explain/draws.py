"""Random draws that never change, since records are computed again from them years later.

NumPy promises that PCG64's raw integers stay the same, but not what its `Generator` makes of them.
"""

from itertools import count

import numpy as np
import torch
from numpy.typing import NDArray

from qnlp_core.circuits.gates import Floats


def fixed_orders(orders: int, size: int) -> NDArray[np.int64]:
    """Permutations of range(size), by Fisher and Yates's shuffle: those that 0.1.0 drew.

    >>> fixed_orders(2, 5).tolist()
    [[2, 4, 3, 0, 1], [4, 1, 2, 0, 3]]
    """
    source = np.random.PCG64(0)
    halves = (half for _ in count() for half in divmod(source.random_raw(), 2**32)[::-1])
    rows = [list(range(size)) for _ in range(orders)]
    for row in rows:
        for at in reversed(range(1, size)):
            mask = 2 ** at.bit_length() - 1
            other = next(drawn for half in halves if (drawn := half & mask) <= at)
            row[at], row[other] = row[other], row[at]
    return np.array(rows)


def fixed_normals(shape: tuple[int, ...]) -> Floats:
    """Standard normal values, by the inverse of their distribution function."""
    uniform = ((np.random.PCG64(0).random_raw(shape) >> np.uint64(12)) + 0.5) / 2**52
    return torch.special.ndtri(torch.from_numpy(uniform)).numpy()
