"""Sets of rows that are boxes: one set of values for each variable.

The tests on a variable cut its values into cells, so a set of values is a bit mask,
and "and", "or" and "not" are bit operations. A mask can be written back as clauses,
which is how `x <= 5 and x <= 3` becomes `x <= 3`. Bit 0 stands for a gap.

A variable is an input, or for a text, the count of the words that match one pattern.
"""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from itertools import groupby

from dlc.rules.ir import (
    Clause,
    Compare,
    Has,
    Input,
    Member,
    Missing,
    Pattern,
    Test,
    Truth,
)
from dlc.rules.values import compared_form, named_values

Variable = tuple[str, Pattern | None]
Box = dict[Variable, int]  # a variable that is absent may have any value
GAP = 1


def variable_of(test: Test) -> Variable:
    return test.input, test.pattern if isinstance(test, Has) else None


def _cut(test: Compare | Has) -> tuple[float, bool]:
    """Where a test cuts the number line, and whether that point belongs below."""
    if isinstance(test, Has):
        return test.times, False
    return test.threshold, test.operator in ("<=", ">")


class _Ordered:
    """The cells of a number or a count: bit j + 1 lies just below cut j."""

    def __init__(self, tests: list[Test]) -> None:
        self.sample = tests[0]
        self.cuts = sorted({_cut(t) for t in tests if isinstance(t, Compare | Has)})
        self.position = {cut: j for j, cut in enumerate(self.cuts)}
        self.present = (4 << len(self.cuts)) - 2

    def mask(self, test: Test) -> int:
        assert isinstance(test, Compare | Has)
        below = (4 << self.position[_cut(test)]) - 2
        is_below = test.negated if isinstance(test, Has) else "<" in test.operator
        return below if is_below else self.present & ~below

    def side(self, cut: int, below: bool) -> Test:
        threshold, closed = self.cuts[cut]
        if isinstance(self.sample, Has):
            return replace(self.sample, times=int(threshold), negated=below)
        if below:
            return Compare(self.sample.input, "<=" if closed else "<", threshold)
        return Compare(self.sample.input, ">" if closed else ">=", threshold)

    def clauses(self, mask: int) -> Iterator[Clause]:
        """One clause for each run of cells that is left out: below it, or above it."""
        end = 0
        for bit, run in groupby(f"{mask >> 1:0{len(self.cuts) + 1}b}"[::-1]):
            start, end = end, end + len(list(run))
            if bit == "0":
                below = [self.side(start - 1, True)] if start else []
                above = [self.side(end - 1, False)] if end <= len(self.cuts) else []
                yield (*below, *above)


class _Named:
    """The cells of a category: bit 1 for every value that no test names, then those."""

    def __init__(self, input: Input, tests: list[Test]) -> None:
        self.input = input
        values = [v for t in tests if isinstance(t, Member) for v in t.values]
        self.spelled = {compared_form(input, value): value for value in values}
        self.bit = {v: 4 << j for j, v in enumerate(named_values(input, values))}
        self.present = (4 << len(self.bit)) - 2

    def mask(self, test: Test) -> int:
        assert isinstance(test, Member)
        named = sum(self.bit[value] for value in named_values(self.input, test.values))
        return self.present & ~named if test.negated else named

    def clauses(self, mask: int) -> Iterator[Clause]:
        negated = bool(mask & 2)
        listed = ~mask if negated else mask
        values = tuple(self.spelled[v] for v, bit in self.bit.items() if listed & bit)
        yield (Member(self.input.name, values, negated),)


class _Boolean:
    """Bit 1 is false and bit 2 is true."""

    present = 6

    def __init__(self, input: Input) -> None:
        self.input = input

    def mask(self, test: Test) -> int:
        assert isinstance(test, Truth)
        return 2 << test.value

    def clauses(self, mask: int) -> Iterator[Clause]:
        yield (Truth(self.input.name, bool(mask & 4)),)


class Space:
    """The cells that the given tests make."""

    def __init__(self, inputs: Mapping[str, Input], tests: Iterable[Test]) -> None:
        grouped: dict[Variable, list[Test]] = {}
        for test in tests:
            grouped.setdefault(variable_of(test), []).append(test)
        self.cells: dict[Variable, _Ordered | _Named | _Boolean] = {}
        self.whole: Box = {}
        for variable, group in grouped.items():
            input = inputs[variable[0]]
            if input.kind == "category":
                self.cells[variable] = _Named(input, group)
            elif input.kind == "boolean":
                self.cells[variable] = _Boolean(input)
            else:
                self.cells[variable] = _Ordered(group)
            self.whole[variable] = self.cells[variable].present | (input.kind != "text")

    def masks(self, clause: Clause) -> Box:
        """For each variable of the clause, the values that make the clause pass."""
        masks: Box = {}
        for test in clause:
            variable = variable_of(test)
            cells = self.cells[variable]
            if isinstance(test, Missing):
                mask = cells.present if test.negated else GAP
            else:
                mask = cells.mask(test)
            masks[variable] = masks.get(variable, 0) | mask
        return masks

    def hull(self, clauses: Iterable[Clause]) -> Box:
        """The box that the clauses on single variables make; others are ignored."""
        box: Box = {}
        for masks in map(self.masks, clauses):
            if len(masks) == 1:
                [(variable, mask)] = masks.items()
                box[variable] = box.get(variable, mask) & mask
        return box

    def clauses(self, box: Box) -> tuple[Clause, ...]:
        """The condition of a box that is not empty."""
        return tuple(c for item in box.items() for c in self._clauses_on(*item))

    def _clauses_on(self, variable: Variable, mask: int) -> list[Clause]:
        cells, gap = self.cells[variable], Missing(variable[0])
        if mask == self.whole[variable]:
            return []
        if mask in (GAP, cells.present):
            return [(replace(gap, negated=mask != GAP),)]
        return [(*c, gap) if mask & GAP else c for c in cells.clauses(mask)]


def conjoin(
    inputs: Mapping[str, Input], clauses: tuple[Clause, ...]
) -> tuple[Clause, ...] | None:
    """The same condition with each variable's clauses merged; None if they clash."""
    space = Space(inputs, (test for clause in clauses for test in clause))
    box = space.hull(clauses)
    if not all(box.values()):
        return None
    mixed = (clause for clause in clauses if len(space.masks(clause)) > 1)
    return (*space.clauses(box), *dict.fromkeys(mixed))
