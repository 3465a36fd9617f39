"""Tries the code on the user's own rows, as deployed code would meet them.

`dlc predict` forgives a value in another case, or an undeclared gap mark, and generated
code does not. A row on which that changes the answer is a problem on every engine.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import compress
from typing import Any

import numpy as np

from dlc.backends.c.numbers import number_format
from dlc.backends.options import EmitOptions
from dlc.differential.comparison import expected_answers
from dlc.differential.runner import Row, column, converted
from dlc.differential.trials import Trial, batches, run_all
from dlc.differential.verdicts import Verification
from dlc.errors import DlcError
from dlc.phrases import listed
from dlc.rules.ir import Input, RuleFile
from dlc.rules.printer import format_name
from dlc.rules.values import read_value
from dlc.scoring.batch import fired_rules
from dlc.tables.batches import read_cells, read_tables
from dlc.tables.source import Source


def try_source(
    source: Source, file: RuleFile, trials: Sequence[Trial], result: Verification
) -> None:
    parts = [fired_rules(file, table) for table in read_tables(source, file)]
    if not parts:
        raise DlcError(f"{source.name}: there are no rows to verify; leave out --data")
    predictions = np.concatenate(parts, axis=1).T + 1
    options, done = trials[0].options, 0
    refused: dict[str, list[int]] = defaultdict(list)
    misread: list[int] = []
    rounded: list[int] = []
    for batch in batches(file, read_cells(source, file)):
        numbers = list(range(done + 1, done + len(batch) + 1))
        rows: Sequence[Row] = batch
        done += len(batch)
        try:
            expected = expected_answers(file, rows)
        except DlcError:
            unreadable = set()
            for name, position in _refused(file, batch):
                refused[name].append(numbers[position])
                unreadable.add(position)
            rows = [row for p, row in enumerate(batch) if p not in unreadable]
            numbers = [n for p, n in enumerate(numbers) if p not in unreadable]
            expected = expected_answers(file, rows)
        if rows:
            fired = np.reshape(
                [a.rule for row in expected for a in row], (len(rows), -1)
            )
            differs = (fired != predictions[np.subtract(numbers, 1)]).any(axis=1)
            misread += compress(numbers, differs)
        if options.number_type != "double":
            rows = [_narrowed(file, options, row) for row in rows]
            exact, expected = expected, expected_answers(file, rows)
            rounded += [n for n, a, b in zip(numbers, exact, expected) if a != b]
        run_all(trials, rows, expected, numbers)
    result.data_rows = len(predictions)
    for name, numbers in refused.items():
        result.problems.append(
            f"{_rows(numbers)}: generated code refuses the cell for {format_name(name)}, "
            'which is not in a plain spelling; correct it, or if it marks a gap, add it after "missing" '
            "on the input's line"
        )
    if misread:
        result.problems.append(
            f"{_rows(misread)}: dlc predict and generated code fire different rules, "
            "since only predict forgives another spelling or an undeclared gap mark; "
            'clean the data, or add "loose" or "missing" on the input\'s line'
        )
    if rounded:
        result.notes.append(
            f"{_rows(rounded)}: rounding the numbers to {options.number_type} changes "
            "the rule that fires; a finer --scale or a wider type avoids that"
        )


def _refused(file: RuleFile, rows: Sequence[Row]) -> Iterator[tuple[str, int]]:
    """Each cell that generated code refuses, by its input and its row's position."""
    for input in file.used_inputs:
        faults = converted(column(rows, input.name), partial(_is_refused, input))
        yield from ((input.name, p) for p in compress(range(len(rows)), faults))


def _is_refused(input: Input, cell: Any) -> bool:
    try:
        read_value(input, cell)
    except DlcError:
        return True
    return False


def _narrowed(file: RuleFile, options: EmitOptions, row: Row) -> Row:
    """The row with each number as the C caller's narrower type would hold it."""
    narrow: dict[str, Any] = dict(row)
    for input in file.used_inputs:
        if input.kind == "number":
            value = read_value(input, row[input.name])
            if isinstance(value, float):
                narrow[input.name] = number_format(input, options).nearest(value)
    return narrow


def _rows(numbers: Sequence[int]) -> str:
    return "data row " + listed([f"{number:,}" for number in numbers], 1)
