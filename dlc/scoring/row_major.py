"""All the number comparisons on a row-major array, in one pass over its rows.

numpy must first copy each column out of such an array, which takes as long as all the
rest of scoring. This kernel turns a few rows at a time into columns inside the fastest
cache, and packs each comparison's results as it goes.
"""

import math
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import as_strided

from dlc.kernels import kernel
from dlc.rules.ir import Compare

_TILE_ROWS = 128


class _Plan(NamedTuple):
    """Test `t` passes where `signs[t] * row[places[inputs[t]]] > bounds[t]`."""

    places: np.ndarray
    inputs: np.ndarray
    signs: np.ndarray
    bounds: np.ndarray


class Comparer:
    """`columns` are views of one array, with the same type and stride."""

    def __init__(
        self, tests: Sequence[Compare], columns: Mapping[str, np.ndarray]
    ) -> None:
        first = min(columns.values(), key=lambda values: values.ctypes.data)
        offsets = np.array(
            [v.ctypes.data - first.ctypes.data for v in columns.values()]
        )
        places = offsets // first.itemsize
        shape = len(first), places.max() + 1
        strides = *first.strides, first.itemsize
        self.matrix = as_strided(first, shape, strides, writeable=False)
        index = {name: n for n, name in enumerate(columns)}
        signs, bounds = zip(*map(_as_greater, tests))
        inputs = [index[test.input] for test in tests]
        self.plan = _Plan(places, *map(np.array, (inputs, signs, bounds)))

    def failing(self, start: int, rows: int) -> np.ndarray:
        """For each test, a bit for each of the rows that is set where it fails."""
        words = np.empty((len(self.plan.inputs), -(-rows // 64)), np.uint64)
        tile = np.zeros((len(self.plan.places), _TILE_ROWS))
        _compare(self.matrix[start : start + rows], self.plan, tile, words)
        return words.astype("<u8", copy=False).view(np.uint8)[:, : -(-rows // 8)]


def _as_greater(test: Compare) -> tuple[float, float]:
    """The test's sign and bound. `x >= t` is `x >` the double just below `t`."""
    sign = 1.0 if ">" in test.operator else -1.0
    bound = sign * test.threshold
    return sign, math.nextafter(bound, -math.inf) if "=" in test.operator else bound


@kernel
def _compare(
    matrix: np.ndarray, plan: _Plan, tile: np.ndarray, words: np.ndarray
) -> None:
    # Unsigned indices spare the check for negative ones, which would stop vectorising.
    for first in range(0, len(matrix), _TILE_ROWS):
        rows = min(_TILE_ROWS, len(matrix) - first)
        for row in range(rows):
            cells = matrix[first + row]
            for input in range(len(plan.places)):
                tile[input, row] = cells[np.uint64(plan.places[input])]
        for test in range(len(plan.inputs)):
            values = tile[plan.inputs[test]]
            sign, bound = plan.signs[test], plan.bounds[test]
            for word in range((rows + 63) // 64):
                passed = np.uint64(0)
                for bit in range(64):
                    value = values[np.uint64(word * 64 + bit)]
                    passed |= np.uint64(sign * value > bound) << np.uint64(bit)
                words[test, first // 64 + word] = ~passed
