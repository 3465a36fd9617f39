"""Choosing the number that a learned comparison is written with."""

import math
import sys

from dlc.rules.ir import Compare, Operator


def cut_test(input: str, below: float, above: float, low_side: bool) -> Compare:
    """The test that passes one side of the gap between two neighbouring values."""
    threshold = _short_decimal(float(below), float(above))
    operators: tuple[Operator, Operator] = (">", "<=")
    if threshold == above:  # no room in the gap, and `below` is not finite
        operators = (">=", "<")
    return Compare(input, operators[low_side], threshold)


def _short_decimal(below: float, above: float) -> float:
    """The finite number with the fewest digits in the middle half of the gap."""
    if math.isinf(below) and math.isinf(above):
        return 0.0
    # Beside an infinity there is no middle, so stay near the finite neighbour.
    largest = sys.float_info.max
    low = max(above - max(abs(above), 2), -largest) if math.isinf(below) else below
    high = min(below + max(abs(below), 2), largest) if math.isinf(above) else above
    middle, leeway = low / 2 + high / 2, high / 4 - low / 4
    for digits in range(18):
        candidate = float(f"{middle:.{digits}g}") if digits else 0.0
        if low < candidate < high and abs(candidate - middle) <= leeway:
            return candidate
    return low
