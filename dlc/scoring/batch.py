"""Which rule fires on each row of a table.

Rows are taken in blocks that fit the cache. Within a block each test is one array
comparison, and a row's rule is the number of rules that it got past without a match.
Nothing branches on a row's values, so nothing is mispredicted.
"""

from collections.abc import Callable

import numpy as np

from dlc.rules.interpreter import OPERATORS
from dlc.rules.ir import Compare, Has, Member, Missing, RuleFile, Target, Test
from dlc.rules.values import compared_form, named_values
from dlc.scoring.word_counts import count_matches, once_per_column
from dlc.tables.table import Column, Table

BLOCK_ROWS = 1 << 15
_COPY_BYTES = 1 << 19  # a stretch of a row-major array that stays in the cache
_RULES_PER_LOOK = 32  # how often a long list looks whether any row is still undecided

Check = Callable[[np.ndarray], np.ndarray]  # a column's values -> a new array of bools
Checks = list[list[tuple[str, Check]]]  # one rule: its clauses' inputs and checks


def fired_rules(file: RuleFile, table: Table) -> np.ndarray:
    """Shape (targets, rows): the position in `target.rules` of the rule that fires."""
    columns = [table.columns[input.name] for input in file.used_inputs]
    lists = [_checks(target, table) for target in file.targets]
    fired = np.zeros((len(lists), table.rows), np.int32)
    # Words are counted for a whole column at once, so a table with text is one block.
    has_text = any(column.input.kind == "text" for column in columns)
    step = max(table.rows, 1) if has_text else BLOCK_ROWS
    for start in range(0, table.rows, step):
        rows = slice(start, start + step)
        block = _block(columns, rows)
        for rules, positions in zip(lists, fired):
            _count_misses(rules, block, positions[rows])
    return fired


def passing(test: Test, column: Column) -> np.ndarray:
    """Whether each row passes the test."""
    return _check(test, column)(column.values)


def _block(columns: list[Column], rows: slice) -> dict[str, np.ndarray]:
    """Each column's values on some rows, contiguous so that comparisons vectorise."""
    block = {column.input.name: column.values[rows] for column in columns}
    copies = []
    for name, values in block.items():
        if not values.flags.contiguous:
            block[name] = np.empty(len(values), values.dtype)
            copies.append((values, block[name]))
    if copies:
        # The columns of one array share cache lines: copy a stretch of each in turn.
        first = copies[0][0]
        step = max(_COPY_BYTES // max(abs(first.strides[0]), 1), 1024)
        for start in range(0, len(first), step):
            stretch = slice(start, start + step)
            for values, copy in copies:
                copy[stretch] = values[stretch]
    return block


def _checks(target: Target, table: Table) -> list[Checks]:
    return [
        [
            [(test.input, _check(test, table.columns[test.input])) for test in clause]
            for clause in rule.clauses
        ]
        for rule in target.rules[:-1]
    ]


def _count_misses(
    rules: list[Checks], block: dict[str, np.ndarray], positions: np.ndarray
) -> None:
    undecided = np.ones(len(positions), bool)
    for first in range(0, len(rules), _RULES_PER_LOOK):
        misses = np.zeros(len(positions), np.uint8)
        for clauses in rules[first : first + _RULES_PER_LOOK]:
            np.greater(undecided, _matching(clauses, block), out=undecided)  # and not
            misses += undecided.view(np.uint8)
        positions += misses
        if not undecided.any():
            return


def _matching(clauses: Checks, block: dict[str, np.ndarray]) -> np.ndarray | bool:
    matched: np.ndarray | bool = True
    for (name, check), *others in clauses:
        passed = check(block[name])
        for name, check in others:
            passed |= check(block[name])
        if matched is not True:
            passed &= matched
        matched = passed
    return matched


def _check(test: Test, column: Column) -> Check:
    if isinstance(test, Compare):
        compare, threshold = OPERATORS[test.operator], _threshold(test, column)
        return lambda values: compare(values, threshold)  # false for NaN
    if isinstance(test, Member):
        return _member_check(test, column)
    if isinstance(test, Has):
        enough = np.less if test.negated else np.greater_equal
        return lambda _: enough(count_matches(column, test.pattern), test.times)
    if not isinstance(test, Missing):
        return lambda values: values == int(test.value)
    if column.input.kind == "number":
        return (lambda values: values == values) if test.negated else np.isnan
    return (lambda values: values >= 0) if test.negated else (lambda values: values < 0)


def _threshold(test: Compare, column: Column) -> np.floating:
    """In the column's own type, rounded so that every value compares as its double."""
    exact = np.float64(test.threshold)
    if column.values.dtype != np.float32:
        return exact
    upwards = test.operator in ("<", ">=")
    with np.errstate(over="ignore"):
        near = np.float32(exact)
        if near < exact if upwards else near > exact:
            near = np.nextafter(near, np.float32(np.inf if upwards else -np.inf))
    return near


@once_per_column
def _level_codes(column: Column) -> dict[str, int]:
    levels = enumerate(column.levels)
    return {compared_form(column.input, level): code for code, level in levels}


def _member_check(test: Member, column: Column) -> Check:
    code_of = _level_codes(column)
    named = named_values(column.input, test.values)
    codes = [code_of[value] for value in named if value in code_of]

    def check(values: np.ndarray) -> np.ndarray:
        found = np.isin(values, codes) if len(codes) > 16 else _any_equal(values, codes)
        return (values >= 0) & ~found if test.negated else found

    return check


def _any_equal(values: np.ndarray, codes: list[int]) -> np.ndarray:
    found = np.zeros(len(values), bool)
    for code in codes:
        found |= values == code
    return found
