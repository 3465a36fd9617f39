"""Reading an input's column, whatever its type, as the interpreter reads a cell."""

import math
import re
from collections.abc import Collection, Iterable
from dataclasses import dataclass

from dlc.backends.sql import text as texts
from dlc.backends.sql.dialect import Dialect
from dlc.errors import DlcError
from dlc.rules.ir import Compare, Input
from dlc.rules.printer import format_name
from dlc.rules.values import (
    PLAIN_BOOLEANS,
    PLAIN_NUMBER,
    gap_marks,
    gap_numbers,
    is_plain_number,
)

# A boolean as text, from a column of any type. The last ones come from doubles.
_TYPED_BOOLEANS = {"1.0": True, "0.0": False, "-0.0": False, "-0": False}
BOOLEANS = PLAIN_BOOLEANS | _TYPED_BOOLEANS

_NUMBER = PLAIN_NUMBER.replace("?:", "").replace(r"\.", "[.]")
_may_cast = re.compile(r"(?i)[0-9]|inf").search  # some engine may take it for a number


@dataclass(frozen=True)
class Column:
    dialect: Dialect
    input: Input
    x: str  # the column's name in SQL

    def fill(self, format: str, **values: str) -> str:
        return format.format(x=self.x, text=self.text, **values)

    def strings(self, values: Iterable[str]) -> str:
        return ", ".join(map(self.dialect.string, values))

    def among(self, s: str, values: Collection[str], negated: bool = False) -> str:
        if len(values) == 1:
            return f"{s} {'<>' if negated else '='} {self.strings(values)}"
        return f"{s} {'NOT IN' if negated else 'IN'} ({self.strings(values)})"

    @property
    def text(self) -> str:
        return self.dialect.text.format(x=self.x)

    @property
    def _is_text(self) -> str:
        return self.fill(self.dialect.is_text)

    def _trimmed(self, s: str) -> str:
        return self.dialect.trim.format(s=s)

    def _unmarked(self, s: str) -> str:
        exact = self.dialect.exact.format(s=self._trimmed(s))
        return self.among(exact, gap_marks(self.input), negated=True)

    @property
    def cast(self) -> str:
        return self.fill(self.dialect.cast)

    def cast_suffices(self, test: Compare) -> bool:
        """Whether every gap fails the test even with no guard."""
        gap, threshold = self.dialect.gap_casts_to, test.threshold
        if gap is None or any(map(_may_cast, self.input.missing)):
            return False
        if gap == threshold:
            return "=" not in test.operator
        return (gap < threshold) != ("<" in test.operator)

    def number(self, fast: bool) -> str:
        """A double, or NULL for a gap. `invalid` deals with other text."""
        marks = [m for m in gap_marks(self.input) if not is_plain_number(m)]
        if any(map(_may_cast, marks)) or (fast and self.dialect.guards_text_slowly):
            wanted = f"NOT ({self._is_text}) OR {self._unmarked(self.text)}"
            value = f"CASE WHEN {wanted} THEN {self.cast} END"
        else:
            listed = self.strings(marks)
            value = self.fill(self.dialect.number, cast=self.cast, marks=listed)
        value = self.dialect.without_nan.format(value=value)
        for mark in gap_numbers(self.input):
            if math.isinf(mark):
                raise DlcError(
                    f"input {format_name(self.input.name)}: SQL has no literal for a "
                    "gap mark that is too large for a double; remove the mark"
                )
            value = f"nullif({value}, {self.dialect.threshold(mark)})"
        return value

    def boolean(self) -> str:
        """One of BOOLEANS, or anything else for a gap."""
        value = self._lowered()
        if any(mark.lower() in BOOLEANS for mark in gap_marks(self.input)):
            return f"CASE WHEN {self._unmarked(self._coded())} THEN {value} END"
        return value

    def _lowered(self) -> str:
        return f"lower({self._trimmed(self.dialect.collated.format(s=self.text))})"

    def _coded(self) -> str:
        return self.fill(self.dialect.coded)

    def category(self, values: Iterable[str], coded: bool) -> str:
        """Text to compare with `values` and the gap marks, in their compared forms."""
        s = self._coded() if coded else self.text
        if self.input.spelling != "loose":
            return self.dialect.exact.format(s=s)
        s = self._trimmed(self.dialect.collated.format(s=s))
        letters = "".join([*values, *gap_marks(self.input)])
        return texts.folded(self.dialect, s, letters)

    def invalid(self) -> str:
        """Whether the cell of a number or boolean is neither a value nor a gap."""
        if self.input.kind == "number":
            s = self._trimmed(self.text)
            wrong = self.fill(self.dialect.not_plain, s=s, pattern=_NUMBER)
            return f"{self._is_text} AND {self._unmarked(self.text)} AND {wrong}"
        s = self._lowered()
        has_number = any(map(is_plain_number, gap_marks(self.input)))
        return (
            f"{s} NOT IN ({self.strings(PLAIN_BOOLEANS)}) "
            f"AND {self._unmarked(self._coded() if has_number else self.text)} "
            f"AND ({self._is_text} "
            f"OR {s} NOT IN ({self.strings([*_TYPED_BOOLEANS, 'nan'])}))"
        )

    def failure(self, result: type) -> str:
        """An expression that raises an error, where a `result` is expected."""
        problem = f"input {format_name(self.input.name)} is not a {self.input.kind}"
        return self.fill(
            self.dialect.fail,
            message=self.dialect.string(problem),
            type=self.dialect.types[result],
        )
