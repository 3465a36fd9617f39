"""Which rule fires on each row of a table.

Rows are taken in blocks that fit the cache. Each distinct test is one array comparison,
packed into a bit for each row, and rules combine those bits. A row's rule is then the
number of rules that it got past without a match. Nothing branches on a row's values, so
nothing is mispredicted, and there is no kernel to load or compile.
"""

from collections import defaultdict
from collections.abc import Callable, Iterator
from functools import reduce
from itertools import accumulate, count
from operator import and_, or_, xor

import numpy as np

from dlc.rules.interpreter import OPERATORS
from dlc.rules.ir import Compare, Has, Member, Missing, RuleFile, Test
from dlc.rules.values import compared_form, named_values
from dlc.scoring.word_counts import count_matches, once_per_column
from dlc.tables.table import Column, Table

BLOCK_ROWS = 1 << 16
_BLOCK_BITS = 1 << 29  # for all the tests together, where there are very many
_COPY_BYTES = 1 << 19  # a stretch of a row-major array that stays in the cache

Check = Callable[[np.ndarray], np.ndarray]  # a column's values -> which of them pass
Clauses = list[list[int]]  # one rule, with each test as its number


def fired_rules(file: RuleFile, table: Table) -> np.ndarray:
    """Shape (targets, rows): the position in `target.rules` of the rule that fires."""
    number_of: defaultdict[Test, int] = defaultdict(count().__next__)
    lists = [
        [
            [[number_of[t] for t in c] for c in rule.clauses]
            for rule in target.rules[:-1]
        ]
        for target in file.targets
    ]
    tests = sorted(number_of.items(), key=lambda item: item[0].input)
    checks = [(n, t.input, _check(t, table.columns[t.input])) for t, n in tests]
    columns = [table.columns[input.name] for input in file.used_inputs]

    step = min(BLOCK_ROWS, _BLOCK_BITS // (len(checks) + 1))
    if any(column.input.kind == "text" for column in columns):
        step = max(table.rows, 1)  # words are counted for a whole column at once
    fired = np.zeros((len(lists), table.rows), np.int32)
    for start, block in _blocks(columns, table.rows, step):
        failing = {n: ~np.packbits(check(block[name])) for n, name, check in checks}
        for rules, positions in zip(lists, fired[:, start : start + step]):
            positions[:] = _count_misses(rules, failing, len(positions))
    return fired


def passing(test: Test, column: Column) -> np.ndarray:
    """Whether each row passes the test."""
    return _check(test, column)(column.values)


def _blocks(
    columns: list[Column], rows: int, step: int
) -> Iterator[tuple[int, dict[str, np.ndarray]]]:
    """Each block's first row and its values, contiguous so that comparisons vectorise.

    The columns of a row-major array are copied, into buffers that every block reuses.
    They share cache lines, so a short stretch of each is copied in turn.
    """
    whole = {column.input.name: column.values for column in columns}
    strided = {name: v for name, v in whole.items() if not v.flags.contiguous}
    buffers = {name: np.empty(min(step, rows), v.dtype) for name, v in strided.items()}
    row_bytes = max((abs(values.strides[0]) for values in strided.values()), default=0)
    stretch = max(_COPY_BYTES // (row_bytes + 1), 2048)
    for start in range(0, rows, step):
        block = {name: values[start : start + step] for name, values in whole.items()}
        copies = {name: buffers[name][: len(block[name])] for name in buffers}
        for first in range(0, min(step, rows - start), stretch):
            for name, copy in copies.items():
                copy[first : first + stretch] = block[name][first : first + stretch]
        yield start, block | copies


def _count_misses(
    rules: list[Clauses], failing: dict[int, np.ndarray], rows: int
) -> np.ndarray:
    """For each row, how many rules it misses before the first that it matches.

    The counts are kept in Gray code, a bitset for each digit. Every undecided row has
    the same count, so adding one to them all flips the same single digit.
    """
    undecided = np.full((rows + 7) // 8, 0xFF, np.uint8)
    gray = [np.zeros_like(undecided) for _ in range(len(rules).bit_length())]
    for missed, clauses in enumerate(rules, 1):
        failed = [reduce(and_, map(failing.__getitem__, clause)) for clause in clauses]
        undecided &= reduce(or_, failed)
        gray[(missed & -missed).bit_length() - 1] ^= undecided
    counts = np.zeros(rows, np.min_scalar_type(len(rules)))
    for binary_digit in accumulate(reversed(gray), xor):
        counts += counts
        counts += np.unpackbits(binary_digit, count=rows)
    return counts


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
