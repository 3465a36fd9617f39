"""Conditions as SQL, and the values that they need computed first.

Every test is written positively, so that a NULL passes none. A short guard on a column
may be repeated in each test. A long or slow one is given a name and computed once.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable
from itertools import count

from dlc.backends.sql import text as texts
from dlc.backends.sql.dialect import Dialect
from dlc.backends.sql.inputs import BOOLEANS, Column
from dlc.backends.sql.literals import chain
from dlc.rules.ir import Clause, Compare, Has, Member, Missing, RuleFile, Test, Truth
from dlc.rules.values import gap_marks, is_plain_number, named_values


class Conditions:
    """Writes conditions made of `tests`, and gathers what they need as it goes.

    `column` gives an input's column, and `reference` a named value. Inputs of
    `named_kinds` are always named. `fast` picks the quicker spelling over the shorter.
    """

    def __init__(
        self,
        dialect: Dialect,
        file: RuleFile,
        tests: Iterable[Test],
        column: Callable[[str], str],
        reference: Callable[[str], str],
        named_kinds: Collection[str],
        fast: bool,
    ) -> None:
        self.dialect = dialect
        self.named: dict[str, str] = {}  # name -> its value
        self.unchecked: list[Column] = []  # read in place, so the CASE must check them
        self._reference = reference
        self._named_kinds = named_kinds
        self._fast = fast
        self._tests_on: dict[str, list[Test]] = defaultdict(list)
        for test in tests:
            self._tests_on[test.input].append(test)
        self._columns = {
            name: Column(dialect, file.input_named[name], column(name))
            for name in self._tests_on
        }
        self._taken = Counter(i.name.lower().removeprefix("dlc_") for i in file.inputs)
        self._serial = count(2)
        self._forms: dict[tuple[str, str], str] = {}
        self._written: dict[Test, str] = {}

    def write(self, clauses: tuple[Clause, ...]) -> list[str]:
        """The terms of a rule's AND."""
        terms = []
        for clause in clauses:
            either = chain(" OR ", [self._cached(test) for test in clause])
            terms.append(f"({either})" if len(clause) > 1 else either)
        return terms

    def _cached(self, test: Test) -> str:
        if test not in self._written:
            self._written[test] = self._test(test)
        return self._written[test]

    def _test(self, test: Test) -> str:
        column = self._columns[test.input]
        if isinstance(test, Has):
            found = self._has(test, column)
            return f"NOT ({found})" if test.negated else found
        x = self._form(test.input, "", lambda: self._read(column))
        if isinstance(test, Compare):
            if self._fast and column.cast_suffices(test):
                x = column.cast
            return (
                f"{x} {test.operator} {self.dialect.threshold(float(test.threshold))}"
            )
        if isinstance(test, Truth):
            spellings = [
                text for text, value in BOOLEANS.items() if value == test.value
            ]
            return column.among(x, spellings)
        if isinstance(test, Missing):
            return _missing(column, x, test.negated)
        values = named_values(column.input, test.values)
        if test.negated:
            return column.among(x, values + gap_marks(column.input), negated=True)
        return column.among(x, values) if values else f"{x} <> {x}"

    def _form(self, input: str, form: str, make: Callable[[], str]) -> str:
        if (input, form) not in self._forms:
            self._forms[input, form] = make()
        return self._forms[input, form]

    def _read(self, column: Column) -> str:
        input = column.input
        is_named = input.kind in self._named_kinds
        if input.kind == "category":
            tests = self._tests_on[input.name]
            values = [v for t in tests if isinstance(t, Member) for v in t.values]
            values = list(named_values(input, values))
            # Only then can a column of numbers hold this category.
            coded = not values or any(map(is_plain_number, [*values, *input.missing]))
            value = column.category(values, coded)
            is_long = coded and self.dialect.layout != "json_table"
            is_named = is_named or is_long or input.spelling == "loose"
            return self._name(input.name, value) if is_named else value
        fast = self._fast or is_named
        value = column.number(fast) if input.kind == "number" else column.boolean()
        if not is_named:
            self.unchecked.append(column)
            return value
        failure = column.failure(float if input.kind == "number" else str)
        return self._name(
            input.name,
            f"CASE\n  WHEN {column.invalid()}\n  THEN {failure}\n  ELSE {value}\nEND",
        )

    def _has(self, test: Has, column: Column) -> str:
        solitary = texts.is_solitary(test.pattern)
        form, prepare = (
            ("_characters", texts.characters) if solitary else ("", texts.words)
        )

        def make() -> str:
            alike = [
                other
                for other in self._tests_on[test.input]
                if isinstance(other, Has)
                and texts.is_solitary(other.pattern) == solitary
            ]
            value = prepare(self.dialect, column.text, alike)
            return self._name(test.input, value, form)

        s = self._form(test.input, form, make)
        if solitary:
            return texts.occurs(self.dialect, s, test.pattern.text, test.times)
        edge = "" if self.dialect.regex else self._edge(column)
        return texts.word_test(self.dialect, s, test, edge)

    def _edge(self, column: Column) -> str:
        name, form = column.input.name, "_edge"
        return self._form(
            name, form, lambda: self._name(name, texts.glob_edge(column.text), form)
        )

    def _name(self, input: str, value: str, suffix: str = "") -> str:
        """A name that every engine can have, and that hides no other input's column."""
        name = re.sub(r"[\W\U00010000-\U0010FFFF]+", "_", input.lower() + suffix)
        name = name[: 40 if name.isascii() else 16].strip("_") or "input"
        while self._taken[name] > (name == input.lower()):
            name = f"{name.rstrip('0123456789_')}_{next(self._serial)}"
        self._taken[name] = 2
        self.named[name] = value
        return self._reference(name)


def _missing(column: Column, x: str, negated: bool) -> str:
    if column.input.kind == "number":
        return f"{x} IS NOT NULL" if negated else f"{x} IS NULL"
    if column.input.kind == "boolean":
        present = column.among(x, BOOLEANS)
    else:
        present = column.among(x, gap_marks(column.input), negated=True)
    return present if negated else f"({present}) IS NOT TRUE"
