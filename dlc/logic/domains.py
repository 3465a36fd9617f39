"""A number, category or boolean input as a choice among finitely many cases.

The values that no test can tell apart form one case. Case 0 is the gap. The choice is a
ladder of literals, so any run of neighbouring cases takes two of them, and a rung is made
only when a test needs it. Two files may read the same cell differently (`loose`, gap
marks), so the cases serve all their readings.
"""

import math
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import count
from typing import Any

from dlc.logic.formula import FALSE, TRUE, Formula
from dlc.logic.numbers import Grid, cut_of, value_between
from dlc.rules.ir import Compare, Input, Member, Missing, Test, Truth
from dlc.rules.values import gap_numbers, loosen, named_values, read_value


class _Cases:
    def __init__(self, formula: Formula, cells: Sequence[Any]) -> None:
        """`cells` has one for each case. Past the gap, None marks a case with no value."""
        self.formula, self.cells = formula, cells
        filled = (
            case for case, cell in enumerate(cells) if case == 0 or cell is not None
        )
        self.filled = [*filled, len(cells)]

    def begin(self) -> None:
        """Start a ladder in a formula that has none of this input's literals."""
        # `rungs[i]` says that the case is `steps[i]` or a later one.
        self.steps, self.rungs = [0, len(self.cells)], [TRUE, FALSE]
        self.formula.prefer([self.from_case(1)])  # an example reads better without gaps

    def from_case(self, case: int) -> int:
        case = self.filled[bisect_left(self.filled, case)]
        place = bisect_left(self.steps, case)
        if self.steps[place] != case:
            rung = self.formula.variable()
            self.formula.require(-rung, self.rungs[place - 1])
            self.formula.require(-self.rungs[place], rung)
            self.steps.insert(place, case)
            self.rungs.insert(place, rung)
        return self.rungs[place]

    def is_case(self, case: int) -> int:
        return self.formula.all_of((self.from_case(case), -self.from_case(case + 1)))

    def cell(self) -> Any:
        return self.cells[self.steps[self.formula.height(self.rungs[1:-1])]]

    def among(self, cases: Iterable[int]) -> int:
        return self.formula.any_of(map(self.is_case, cases))


class NumberDomain(_Cases):
    """Case i holds the values above cut i - 2, up to and with cut i - 1."""

    def __init__(
        self,
        formula: Formula,
        readings: Sequence[Input],
        tests: Iterable[Test],
        grid: Grid,
    ) -> None:
        cuts = {cut_of(test) for test in tests if isinstance(test, Compare)}
        for gap in {gap for input in readings for gap in gap_numbers(input)}:
            cuts |= {gap} if gap == -math.inf else {math.nextafter(gap, -math.inf), gap}
        self.cuts = sorted(cuts | {math.inf})
        spans = zip([None, *self.cuts], self.cuts)
        super().__init__(formula, [None, *(value_between(*s, grid) for s in spans)])

    def case_of(self, number: float) -> int:
        return bisect_left(self.cuts, number) + 1

    def passes(self, test: Test, input: Input) -> int:
        gap = self.holds(None, input)
        if isinstance(test, Missing):
            return -gap if test.negated else gap
        assert isinstance(test, Compare)
        above = self.from_case(self.case_of(cut_of(test)) + 1)
        if test.operator in (">", ">=") and not input.missing:
            return above
        return self.formula.all_of((-gap, above if ">" in test.operator else -above))

    def holds(self, cell: Any, input: Input) -> int:
        value = read_value(input, cell)
        if value is None:
            return self.among([0, *map(self.case_of, gap_numbers(input))])
        return self.is_case(self.case_of(float(value)))


class ChoiceDomain(_Cases):
    """A category or a boolean: a case for each named value, and one for all others."""

    def __init__(
        self, formula: Formula, readings: Sequence[Input], tests: Iterable[Test]
    ) -> None:
        is_boolean = readings[0].kind == "boolean"
        cells = [None, False, True] if is_boolean else _spellings(readings, tests)
        super().__init__(formula, cells)
        self.cases: dict[Input, dict[Any, list[int]]] = {}
        for input in readings:
            self.cases[input] = defaultdict(list)
            for case, cell in enumerate(self.cells):
                self.cases[input][read_value(input, cell)].append(case)

    def passes(self, test: Test, input: Input) -> int:
        if isinstance(test, Truth):
            return self.holds(test.value, input)
        gap = self.holds(None, input)
        if isinstance(test, Missing):
            return -gap if test.negated else gap
        assert isinstance(test, Member)
        cases = self.cases[input]
        named = self.among(
            c for v in named_values(input, test.values) for c in cases[v]
        )
        return self.formula.all_of((-gap, -named)) if test.negated else named

    def holds(self, cell: Any, input: Input) -> int:
        unnamed = [1]
        return self.among(self.cases[input].get(read_value(input, cell), unnamed))


def _spellings(readings: Sequence[Input], tests: Iterable[Test]) -> list[Any]:
    """A cell for each case: the gap, an unnamed value, then every text that is named."""
    named = [v for test in tests if isinstance(test, Member) for v in test.values]
    named += [mark for input in readings for mark in input.missing if mark]
    cells = dict.fromkeys(named)
    forms = dict.fromkeys(["", *map(loosen, cells)])
    if len({input.spelling == "loose" for input in readings}) > 1:
        for form in forms:  # a spelling that only the loose reading recognises
            padded = (form + " " * spaces for spaces in count(1))
            cells[next(cell for cell in padded if cell not in cells)] = None
    unnamed = (f"other {n}" if n > 1 else "other" for n in count(1))
    return [None, next(cell for cell in unnamed if cell not in forms), *cells]
