"""Cuts each input into the regions that its tests cannot tell apart.

A test is then a bit mask of the regions that pass it. Region 0 is "missing". A number's
other regions are its intervals in rising order. A category's are "any other value" and
then each named value; these are also the integer codes of generated C. A boolean's are
false and true. A text has a variable for each pattern, whose regions are its counts.
"""

from collections.abc import Iterator
from functools import cached_property

from dlc.rules.ir import Compare, Has, Member, Missing, Pattern, RuleFile, Test
from dlc.rules.values import named_values

MISSING, OTHER, FIRST_NAMED = 0, 1, 2
_COUNTS = 256

Variable = str | tuple[str, Pattern]
Cut = tuple[float, bool]  # a threshold, and whether it lies in the region below the cut


def variable_of(test: Test) -> Variable:
    return (test.input, test.pattern) if isinstance(test, Has) else test.input


def set_bits(mask: int) -> Iterator[int]:
    while mask:
        lowest = mask & -mask
        yield lowest.bit_length() - 1
        mask ^= lowest


def _cut(test: Compare) -> Cut:
    return test.threshold, test.operator in ("<=", ">")


class Regions:
    def __init__(self, file: RuleFile) -> None:
        self.file = file

    @cached_property
    def cuts(self) -> dict[str, dict[Cut, int]]:
        """For each number, its cuts in rising order, with the region above each."""
        found: dict[str, set[Cut]] = {
            input.name: set() for input in self.file.inputs if input.kind == "number"
        }
        for test in self.file.tests():
            if isinstance(test, Compare):
                found[test.input].add(_cut(test))
        return {
            name: {cut: region for region, cut in enumerate(sorted(cuts), 2)}
            for name, cuts in found.items()
        }

    @cached_property
    def codes(self) -> dict[str, dict[str, int]]:
        """For each category in use, its named values in sorted order, with their regions."""
        found: dict[str, set[str]] = {
            input.name: set()
            for input in self.file.used_inputs
            if input.kind == "category"
        }
        for test in self.file.tests():
            if isinstance(test, Member):
                found[test.input].update(self.named(test))
        return {
            name: {v: code for code, v in enumerate(sorted(values), FIRST_NAMED)}
            for name, values in found.items()
        }

    def named(self, test: Member) -> tuple[str, ...]:
        return named_values(self.file.input_named[test.input], test.values)

    def count(self, variable: Variable) -> int:
        if not isinstance(variable, str):
            return _COUNTS
        if variable in self.cuts:
            return len(self.cuts[variable]) + 2
        return len(self.codes[variable]) + 2 if variable in self.codes else 3

    def everything(self, variable: Variable) -> int:
        return (1 << self.count(variable)) - 1

    def passing(self, test: Test) -> int:
        everything = self.everything(variable_of(test))
        present = everything - 1
        if isinstance(test, Compare):
            above = everything & -(1 << self.cuts[test.input][_cut(test)])
            return above if test.operator in (">", ">=") else present & ~above
        if isinstance(test, Member):
            named = sum(1 << self.codes[test.input][v] for v in self.named(test))
            return present & ~named if test.negated else named
        if isinstance(test, Has):
            fewer = (1 << test.times) - 1
            return fewer if test.negated else everything & ~fewer
        if isinstance(test, Missing):
            return present if test.negated else 1 << MISSING
        return 0b100 if test.value else 0b010
