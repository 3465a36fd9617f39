"""The values that a C number field can hold, and thresholds moved onto them.

A float stands for itself, and the integer k for the double nearest to k / scale. A test
is moved to the representable value next to its threshold, and its operator is chosen so
that every representable value gets the interpreter's answer.
"""

import math
import struct
from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property

from dlc.backends.c.syntax import integer
from dlc.backends.options import EmitOptions
from dlc.errors import DlcError, suggestion
from dlc.progress import warn
from dlc.rules.ir import Compare, Input, RuleFile
from dlc.rules.printer import format_name, format_number, format_test
from dlc.rules.values import gap_numbers

PROBABILITY_ONE = 10_000  # the integer forms give probabilities in these parts

_LARGEST_KEY = {
    "double": 0x7FEF_FFFF_FFFF_FFFF,
    "float": 0x7F7F_FFFF,
    "int32": 2**31 - 1,
    "int16": 2**15 - 1,
}


@dataclass(frozen=True)
class NumberFormat:
    """Values are numbered in rising order by a key: an integer itself, a float's bits."""

    type: str
    scale: float = 1

    @cached_property
    def integral(self) -> bool:
        return self.type.startswith("int")

    @property
    def c_type(self) -> str:
        return f"{self.type}_t" if self.integral else self.type

    @property
    def highest(self) -> int:
        return _LARGEST_KEY[self.type]

    @property
    def lowest(self) -> int:
        return -self.highest - self.integral

    @cached_property
    def _ratio(self) -> tuple[int, int]:
        return Fraction(repr(self.scale)).as_integer_ratio()

    @property
    def _codes(self) -> tuple[str, str]:
        return ("<f", "<I") if self.type == "float" else ("<d", "<Q")

    @cached_property
    def _range(self) -> tuple[float, float]:
        return self.value(self.lowest), self.value(self.highest)

    def value(self, key: int) -> float:
        """What the interpreter sees. Just past a float's finite keys lie the infinities."""
        if self.integral:
            return key * self._ratio[1] / self._ratio[0]
        number, bits = self._codes
        return math.copysign(struct.unpack(number, struct.pack(bits, abs(key)))[0], key)

    def key(self, value: float) -> int:
        """The key of the nearest finite value."""
        value = min(max(value, self._range[0]), self._range[1])
        if self.integral:
            return min(max(round(value * self.scale), self.lowest), self.highest)
        number, bits = self._codes
        magnitude = struct.unpack(bits, struct.pack(number, abs(value)))[0]
        return -magnitude if value < 0 else magnitude

    def nearest(self, value: float) -> float:
        if math.isnan(value) or (math.isinf(value) and not self.integral):
            return value
        return self.value(self.key(value))

    def holds(self, value: float) -> bool:
        return self.type == "double" or self.nearest(value) == value

    def neighbours(self, value: float) -> tuple[float, ...]:
        """The nearest value, and the one on each side of it."""
        key, spare = self.key(value), not self.integral
        keys = range(
            max(key - 1, self.lowest - spare), min(key + 1, self.highest + spare) + 1
        )
        return tuple(map(self.value, keys))

    def moved(self, operator: str, threshold: float) -> tuple[str, int]:
        """The same test on a representable threshold: its operator and its key."""
        key = self.key(threshold)
        if self.integral and self.value(key) > threshold and key > self.lowest:
            key -= 1  # `x > 5.5` reads best as `x > 5`
        if self.value(key) == threshold:
            return operator, key
        below, above = ("<=", ">") if self.value(key) < threshold else ("<", ">=")
        return (below if "<" in operator else above), key

    def last_below(self, operator: str, threshold: float) -> int:
        """The highest key on the lower side of a test."""
        operator, key = self.moved(operator, threshold)
        return key - (operator in ("<", ">="))

    def literal(self, key: int) -> str:
        if self.integral:
            return integer(key)
        value = self.value(key)
        if self.type == "double":
            return repr(value)
        for digits in range(1, 10):
            short = float(f"{value:.{digits}g}")
            around = (math.nextafter(short, side) for side in (-math.inf, math.inf))
            if abs(short) < 3.40282356e38 and all(self.key(v) == key for v in around):
                break
        return f"{short!r}f"

    def is_extreme(self, key: int) -> bool:
        """Zero, subnormal or the largest: where -ffast-math can change a comparison."""
        normal = 2 ** (23 if self.type == "float" else 52)
        return not self.integral and not normal <= abs(key) < self.highest


def number_format(input: Input, options: EmitOptions) -> NumberFormat:
    return NumberFormat(options.number_type, options.scale.get(input.name, 1))


def stored_probability(probability: float, number_type: str) -> float:
    """A probability as code of this number type gives it."""
    format = NumberFormat(number_type, PROBABILITY_ONE)
    return format.nearest(probability)


def check_numbers(file: RuleFile, options: EmitOptions) -> None:
    """Refuse a scale that names no number, and rules that the type cannot express."""
    numbers = [input.name for input in file.inputs if input.kind == "number"]
    for name in options.scale:
        if name not in numbers:
            hint = suggestion(name, numbers)
            raise DlcError(f'--scale: no number input is named "{name}"{hint}')
    if options.number_type == "double":
        return
    tests: dict[str, list[Compare]] = {name: [] for name in numbers}
    for test in file.tests():
        if isinstance(test, Compare):
            tests[test.input].append(test)
    for input in file.used_inputs:
        if input.kind == "number":
            format = number_format(input, options)
            _check_gaps(input, format)
            if format.integral:
                _check_range(tests[input.name], format)
            if format.integral and input.name not in options.scale:
                _check_whole(input, tests[input.name], format)


def _check_gaps(input: Input, format: NumberFormat) -> None:
    for gap in gap_numbers(input):
        within = format.value(format.lowest) <= gap <= format.value(format.highest)
        if within and not format.holds(gap):
            raise DlcError(
                f"input {format_name(input.name)}: {format.type} cannot hold its gap mark "
                f"{format_number(gap)}; use another --number-type, or a --scale that can"
            )


def _check_range(tests: Sequence[Compare], format: NumberFormat) -> None:
    for test in tests:
        if (
            not format.lowest
            <= format.last_below(test.operator, test.threshold)
            < format.highest
        ):
            low, high = (
                format_number(format.value(k)) for k in (format.lowest, format.highest)
            )
            raise DlcError(
                f"{format_test(test)}: as {format.type}, this input runs only from {low} "
                f"to {high}; give it a smaller --scale, or use a wider --number-type"
            )


def _check_whole(input: Input, tests: Sequence[Compare], format: NumberFormat) -> None:
    """Without a declared scale, the thresholds must look as if made for whole numbers."""
    thresholds = sorted({test.threshold for test in tests})
    fractions = [t for t in thresholds if t % 1]
    if not fractions:
        return
    name = format_name(input.name)
    way_out = (
        f"pass it in hundredths, say, with --scale {input.name}=100, or declare that "
        f"it is whole with --scale {input.name}=1"
    )
    crowded = len({math.floor(t) for t in fractions}) < len(fractions)
    if crowded or all(abs(t) <= 1 for t in thresholds):
        raise DlcError(
            f"input {name}: whole numbers are too coarse for its threshold "
            f"{format_number(fractions[0])}; {way_out}"
        )
    if odd := [t for t in fractions if t % 0.5]:
        warn(f"input {name}: its threshold {odd[0]} suggests fractions; {way_out}")
