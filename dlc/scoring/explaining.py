"""Why each row got its answer: the rule that fired, and what each earlier rule failed.

    rule 2 fired: age <= 5.5 [age is 4]; rule 1 failed: sex = "f" [sex is "m"]

A failed rule is given by its first clause that the row does not pass.
"""

from collections.abc import Iterator
from functools import cache

import numpy as np

from dlc.phrases import counted
from dlc.rules.ir import Clause, Has, RuleFile, Target, Test
from dlc.rules.printer import (
    format_condition,
    format_label,
    format_name,
    format_number,
    format_test,
)
from dlc.scoring.checks import passing
from dlc.scoring.results import outcomes
from dlc.scoring.word_counts import count_matches
from dlc.tables.table import Column, Table


def explanations(file: RuleFile, table: Table, fired: np.ndarray) -> list[str]:
    """One line for each row. `fired` is the result of `batch.fired_rules`.

    In a multi-label file, a topic that the `else` denies is left out.
    """
    explainer = _Explainer(table)
    by_row: list[list[str]] = [[] for _ in range(table.rows)]
    for target, positions in zip(file.targets, fired):
        rows, heading = np.arange(table.rows), ""
        if file.multilabel:
            matched = positions < len(target.rules) - 1
            rows = rows[matched | (outcomes(target)[positions] != 0)]
            heading = f"topic {format_name(target.name)}: "
        for row, reasons in explainer.reasons(target, positions, rows).items():
            by_row[row].append(heading + "; ".join(reasons))
    return [" | ".join(parts) or "no topic has a matching rule" for parts in by_row]


class _Explainer:
    def __init__(self, table: Table) -> None:
        self.columns = table.columns
        self.shown = cache(lambda name: _shown_values(table.columns[name]))

    def reasons(
        self, target: Target, fired: np.ndarray, rows: np.ndarray
    ) -> dict[int, list[str]]:
        """For each of the rows, the rule that fired and then each one that failed."""
        found: dict[int, list[str]] = {row: [""] for row in rows.tolist()}
        for position, (number, rule) in enumerate(target.numbered()):
            if not len(rows):
                break
            here = fired[rows] == position
            for row, text in self.described(rule.clauses, rows[here]):
                found[row][0] = f"rule {number} fired: {text}"
            rows = unexplained = rows[~here]
            for clause in rule.clauses:
                passes = [passing(test, self.columns[test.input]) for test in clause]
                passed = np.any(passes, axis=0)[unexplained]
                for row, text in self.described((clause,), unexplained[~passed]):
                    found[row].append(f"rule {number} failed: {text}")
                unexplained = unexplained[passed]
        return found

    def described(
        self, clauses: tuple[Clause, ...], rows: np.ndarray
    ) -> Iterator[tuple[int, str]]:
        """Each of the rows, with the condition and the row's values in it."""
        if not clauses:
            yield from ((row, "else") for row in rows.tolist())
        elif len(rows):
            condition = format_condition(clauses)
            facts = [self.facts(test, rows) for clause in clauses for test in clause]
            for row, of_row in zip(rows.tolist(), zip(*facts)):
                yield row, f"{condition} [{', '.join(dict.fromkeys(of_row))}]"

    def facts(self, test: Test, rows: np.ndarray) -> list[str]:
        if not isinstance(test, Has):
            return self.shown(test.input)[rows].tolist()
        counts = count_matches(self.columns[test.input], test.pattern)[rows].tolist()
        has = format_test(Has(test.input, test.pattern))
        return [f"{has} {counted(count, 'time')}" for count in counts]


def _shown_values(column: Column) -> np.ndarray:
    """For each row, a phrase such as `age is 4`."""
    distinct, place = np.unique(column.values, return_inverse=True)
    name = format_name(column.input.name)
    phrases = [f"{name} is {_shown(column, value)}" for value in distinct.tolist()]
    return np.array(phrases, object)[place]


def _shown(column: Column, value: float) -> str:
    if column.input.kind == "number":
        return "missing" if value != value else format_number(value)
    if value < 0:
        return "missing"
    is_category = column.input.kind == "category"
    return format_label(column.levels[int(value)] if is_category else bool(value))
