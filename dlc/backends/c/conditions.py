"""Tests as C expressions on the row `x`, its category `codes` and its counts of `words`.

A test is spelled as a list of expressions that must all hold, so that a rule can state a
guard once for several tests.
"""

import math
from collections.abc import Sequence
from copy import copy

from dlc.backends.c.syntax import INDENT, initialised, wrapped
from dlc.backends.c.unit import Unit
from dlc.logic.regions import MISSING, variable_of
from dlc.rules.ir import Clause, Compare, Has, Input, Member, Missing, Test, Truth
from dlc.rules.values import gap_marks, gap_numbers

_LISTED = 2  # more values than this go in an array


class Speller:
    def __init__(self, unit: Unit) -> None:
        self.unit = unit
        self.coded = unit.coded  # categories are tested by code, not by text
        self.spelled: dict[Test, list[str]] = {}
        self.arrays: dict[tuple[str, ...], str] = {}
        self.presence: dict[str, str] = {}

    def on_strings(self) -> "Speller":
        """A speller of tests on categories' texts, which shares this one's definitions."""
        other = copy(self)
        other.coded, other.spelled = False, {}
        return other

    def clauses(self, clauses: Sequence[Clause]) -> list[str]:
        """The expressions that must all hold, each safe to join with &&."""
        terms: list[str] = []
        tests = [test for clause in clauses for test in clause]
        if len({test.input for test in tests}) < len(tests):
            self._note_overlap(tests)
        for clause in clauses:
            options = [self.test(test) for test in clause]
            if len(options) == 1:
                terms += options[0]
            else:
                texts = (
                    o[0] if len(o) == 1 else f"({' && '.join(o)})" for o in options
                )
                terms.append(f"({' || '.join(dict.fromkeys(texts))})")
        return list(dict.fromkeys(terms))

    def _note_overlap(self, tests: Sequence[Test]) -> None:
        """Clang warns where two comparisons of one integer make a rule certain or void."""
        integers = [
            variable_of(test)
            for test in tests
            if not isinstance(test, Compare | Member)
            or (self.coded if isinstance(test, Member) else self.unit.number.integral)
        ]
        self.unit.overlaps |= len(set(integers)) < len(integers)

    def test(self, test: Test) -> list[str]:
        terms = self.spelled.get(test)
        if terms is None:
            input = self.unit.file.input_named[test.input]
            terms = self.spelled[test] = self._spell(test, input)
        return terms

    def _spell(self, test: Test, input: Input) -> list[str]:
        unit, field = self.unit, self.unit.field(input.name)
        if isinstance(test, Compare):
            return self._comparison(test, input)
        if isinstance(test, Has):
            count = f"words->{field}[{unit.patterns[test.pattern]}]"
            return [f"{count} {'<' if test.negated else '>='} {test.times}"]
        if isinstance(test, Truth):
            return [f"x->{field} {'>' if test.value else '=='} 0"]
        if input.kind == "boolean":
            return [f"x->{field} {'>=' if test.negated else '<'} 0"]
        if self.coded and input.kind == "category":
            return self._on_code(test)
        if isinstance(test, Member):
            named = self.among(input, unit.regions.named(test))
            return [self.known(input), f"!{named}"] if test.negated else [named]
        known = self.known(input)
        return [known if test.negated else f"!{known}".removeprefix("!!")]

    def _comparison(self, test: Compare, input: Input) -> list[str]:
        format = self.unit.formats[input.name]
        operator, key = format.moved(test.operator, test.threshold)
        guards = [self.known(input)] if format.is_extreme(key) else self.guards(input)
        return [*guards, self._compare(input, operator, key)]

    def guards(self, input: Input) -> list[str]:
        """What must hold before a number is compared with an ordinary threshold."""
        unit = self.unit
        if unit.number.integral or self.gap_keys(input):
            return [self.known(input)]
        if unit.options.optimize == "readable":
            return []  # NaN fails every comparison
        unit.helper("is_number")
        return [f"{unit.prefix.upper()}_SAFE(x->{unit.field(input.name)})"]

    def _compare(self, input: Input, operator: str, key: int) -> str:
        format = self.unit.formats[input.name]
        value = f"x->{self.unit.field(input.name)}"
        if format.is_extreme(key):
            return f"{self.unit.helper('steps')}(&{value}) {operator} {key}"
        return f"{value} {operator} {format.literal(key)}"

    def gap_keys(self, input: Input) -> list[int]:
        """The keys of the field's values that mark a gap."""
        format = self.unit.formats[input.name]
        return [
            format.key(gap) + (int(math.copysign(1, gap)) if math.isinf(gap) else 0)
            for gap in dict.fromkeys(gap_numbers(input))
            if format.holds(gap)
        ]

    def known(self, input: Input) -> str:
        """An expression that holds unless the number or category is missing."""
        if input.name not in self.presence:
            self.presence[input.name] = self._guard(input)
        return self.presence[input.name]

    def _guard(self, input: Input) -> str:
        unit, field = self.unit, self.unit.field(input.name)
        if input.kind == "number":
            # Without volatile, gcc -Os copies whole rules to avoid testing a flag twice.
            small = unit.options.optimize == "size"
            terms = [f"!{'*(const volatile uint8_t *)&' * small}x->missing.{field}"]
            if not unit.number.integral:
                terms = [f"{unit.helper('is_number')}(&x->{field})"]
            terms += [self._compare(input, "!=", key) for key in self.gap_keys(input)]
        elif input.missing or input.spelling == "loose":
            terms = [f"x->{field}", f"!{self.among(input, gap_marks(input))}"]
        else:
            terms = [f"{unit.helper('given')}(x->{field})"]
        if len(terms) == 1:
            return terms[0]
        name = f"{unit.prefix}_known_{field}"
        pieces = [*(f"{term} &&" for term in terms[:-1]), f"{terms[-1]};"]
        unit.definitions.append(
            f"static inline int {name}(const {unit.prefix}_input *x) {{\n"
            f"{wrapped(f'{INDENT}return ', pieces, 2 * INDENT)}\n}}"
        )
        return f"{name}(x)"

    def among(self, input: Input, values: Sequence[str]) -> str:
        """An expression that holds if the category's text is one of `values`."""
        if not values:
            return "0"
        if len(values) > _LISTED:
            return self.position(input, values)
        same, text = self._matcher(input, values), f"x->{self.unit.field(input.name)}"
        calls = [f"{same}({text}, {self.unit.string(value)})" for value in values]
        return calls[0] if len(calls) == 1 else f"({' || '.join(calls)})"

    def position(self, input: Input, values: Sequence[str]) -> str:
        """An expression for the category's place among `values`, from 1; else 0."""
        unit, key = self.unit, tuple(values)
        self._matcher(input, values)
        if key not in self.arrays:
            self.arrays[key] = name = f"{unit.prefix}_set_{len(self.arrays) + 1}"
            items = [*map(unit.string, values), "0"]
            unit.definitions.append(
                initialised(f"static const char *const {name}[]", items)
            )
        find = unit.helper("in_loose" if input.spelling == "loose" else "in")
        return f"{find}(x->{unit.field(input.name)}, {self.arrays[key]})"

    def _matcher(self, input: Input, values: Sequence[str]) -> str:
        if input.spelling != "loose":
            return self.unit.helper("is")
        self.unit.letters.update(*values)
        return self.unit.helper("is_loose")

    def _on_code(self, test: Member | Missing) -> list[str]:
        unit = self.unit
        code, names = f"codes->{unit.field(test.input)}", unit.code_names[test.input]
        if isinstance(test, Missing):
            return [f"{code} {'!=' if test.negated else '=='} {names[MISSING]}"]
        named = [unit.regions.codes[test.input][v] for v in unit.regions.named(test)]
        if test.negated:
            return [f"{code} != {names[c]}" for c in (MISSING, *named)]
        if len(named) == 1:
            return [f"{code} == {names[named[0]]}"]
        return [f"({' || '.join(f'{code} == {names[c]}' for c in named) or 0})"]
