"""Cuts each input into the regions that some tests cannot tell apart.

A test is then a bit mask of the regions that pass it, and "and", "or" and "not" are bit
operations. Region 0 is "missing". A number's other regions are its intervals in rising
order. A category's are "any other value" and then each named value; these are also the
integer codes of generated C. A boolean's are false and true. A text has a variable for
each pattern, whose regions are its counts.

A region may hold no value, and patterns are not independent. So an empty mask proves that
no row exists, but only `rows.RowSpace` can prove that one does.
"""

from bisect import bisect_left
from collections.abc import Iterable, Iterator, Mapping
from itertools import accumulate
from operator import xor
from typing import Any, Self

from dlc.rules.conditions import MAX_TIMES
from dlc.rules.ir import (
    Clause,
    Compare,
    Has,
    Input,
    Member,
    Missing,
    Pattern,
    Rule,
    Test,
)
from dlc.rules.values import compared_form, named_values

MISSING, OTHER, FIRST_NAMED = 0, 1, 2

Variable = str | tuple[str, Pattern]
Box = dict[Variable, int]  # a set of rows; a variable that is absent may have any value
Cut = tuple[float, bool]  # a threshold, and whether it lies in the region below the cut


def variable_of(test: Test) -> Variable:
    return (test.input, test.pattern) if isinstance(test, Has) else test.input


def set_bits(mask: int) -> Iterator[int]:
    while mask:
        lowest = mask & -mask
        yield lowest.bit_length() - 1
        mask ^= lowest


def edges(mask: int) -> Iterator[int]:
    """Where each run of set bits starts, and where the next run of clear ones does."""
    return set_bits(mask ^ mask << 1)


def _cut(test: Compare) -> Cut:
    return test.threshold, test.operator in ("<=", ">")


class Regions:
    def __init__(self, inputs: Mapping[str, Input], tests: Iterable[Test]) -> None:
        self.inputs = inputs
        cuts: dict[str, set[Cut]] = {}
        # For each category, how the rules spell each compared form.
        self.spellings: dict[str, dict[str, str]] = {}
        for test in tests:
            input = inputs[test.input]
            if input.kind == "number":
                found = cuts.setdefault(input.name, set())
                if isinstance(test, Compare):
                    found.add(_cut(test))
            elif input.kind == "category":
                spelled = self.spellings.setdefault(input.name, {})
                if isinstance(test, Member):
                    spelled.update((compared_form(input, v), v) for v in test.values)
        # For each number, its cuts in rising order. Region i + 2 is just above cut i.
        self.cuts = {name: sorted(found) for name, found in cuts.items()}
        # For each category, its named values in sorted order, with their regions.
        self.codes = {
            name: {
                value: code
                for code, value in enumerate(
                    sorted(named_values(inputs[name], spelled)), FIRST_NAMED
                )
            }
            for name, spelled in self.spellings.items()
        }

    @classmethod
    def of(cls, inputs: Mapping[str, Input], rules: Iterable[Rule]) -> Self:
        return cls(inputs, (test for rule in rules for test in rule.tests))

    def named(self, test: Member) -> tuple[str, ...]:
        return named_values(self.inputs[test.input], test.values)

    def count(self, variable: Variable) -> int:
        if not isinstance(variable, str):
            return MAX_TIMES + 1
        if variable in self.cuts:
            return len(self.cuts[variable]) + 2
        return len(self.codes[variable]) + 2 if variable in self.codes else 3

    def everything(self, variable: Variable) -> int:
        return (1 << self.count(variable)) - 1

    def region_of(self, name: str, value: Any) -> int:
        """Where a value lies, as `values.read_value` gives it. Not for a text."""
        if value is None:
            return MISSING
        if name in self.cuts:
            return 1 + bisect_left(self.cuts[name], (value, True))
        return self.codes[name].get(value, OTHER) if name in self.codes else 1 + value

    def passing(self, test: Test) -> int:
        everything = self.everything(variable_of(test))
        present = everything - 1
        if isinstance(test, Compare):
            above = everything & -(4 << bisect_left(self.cuts[test.input], _cut(test)))
            return above if ">" in test.operator else present & ~above
        if isinstance(test, Member):
            named = sum(1 << self.codes[test.input][v] for v in self.named(test))
            return present & ~named if test.negated else named
        if isinstance(test, Has):
            fewer = (1 << test.times) - 1
            return fewer if test.negated else everything & ~fewer
        if isinstance(test, Missing):
            return present if test.negated else 1 << MISSING
        return 0b100 if test.value else 0b010

    def masks(self, clause: Clause) -> dict[Variable, int]:
        """For each variable of a clause, the regions that make the clause pass."""
        masks: dict[Variable, int] = {}
        for test in clause:
            variable = variable_of(test)
            masks[variable] = masks.get(variable, 0) | self.passing(test)
        return masks

    def hull(self, clauses: Iterable[Clause]) -> Box:
        """The box that the clauses on single variables make; others are ignored."""
        box: Box = {}
        for masks in map(self.masks, clauses):
            if len(masks) == 1:
                [(variable, mask)] = masks.items()
                box[variable] = box.get(variable, mask) & mask
        return box

    def ruled_out(self, boxes: Mapping[int, Box]) -> dict[str, list[int]]:
        """For each input but a text, and each region, the boxes that leave it out.

        Each box is given by its key, as that bit of an integer.
        """
        flips: dict[str, list[int]] = {}
        for bit, box in boxes.items():
            for name, mask in box.items():
                if isinstance(name, str):
                    if name not in flips:
                        flips[name] = [0] * (self.count(name) + 1)
                    for region in edges(self.everything(name) & ~mask):
                        flips[name][region] ^= 1 << bit
        return {name: list(accumulate(bits[:-1], xor)) for name, bits in flips.items()}
