"""Tries the code on the user's own rows, as deployed code would meet them.

`dlc predict` forgives a value in another case, or an undeclared gap mark, and generated
code does not. A row on which that changes the answer is a problem on every engine.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from dlc.backends.c.numbers import number_format
from dlc.backends.options import EmitOptions
from dlc.differential.comparison import expected_answers
from dlc.differential.runner import Row
from dlc.differential.trials import Trial, batches, run_all
from dlc.differential.verdicts import Verification
from dlc.errors import DlcError
from dlc.rules.ir import RuleFile
from dlc.rules.printer import format_name
from dlc.rules.values import read_value
from dlc.scoring.batch import fired_rules
from dlc.tables.batches import read_cells, read_tables
from dlc.tables.source import Source


def try_source(
    source: Source, file: RuleFile, trials: Sequence[Trial], result: Verification
) -> None:
    predicted = (
        positions
        for table in read_tables(source, file)
        for positions in fired_rules(file, table).T
    )
    predictions = np.fromiter(predicted, np.dtype((np.int32, len(file.targets))))
    options = trials[0].options
    refused: dict[str, list[int]] = defaultdict(list)
    misread, rounded = [], []
    for batch in batches(file, enumerate(read_cells(source, file), 1)):
        for name, number in _refused(file, batch):
            refused[name].append(number)
        unreadable = {
            n for numbers in refused.values() for n in numbers if n >= batch[0][0]
        }
        numbers = [number for number, _ in batch if number not in unreadable]
        rows: list[Row] = [row for number, row in batch if number not in unreadable]
        expected = expected_answers(file, rows)
        for number, answers in zip(numbers, expected):
            if [a.rule for a in answers] != (predictions[number - 1] + 1).tolist():
                misread.append(number)
        if options.number_type != "double":
            rows = [_narrowed(file, options, row) for row in rows]
            exact, expected = expected, expected_answers(file, rows)
            rounded += [n for n, a, b in zip(numbers, exact, expected) if a != b]
        run_all(trials, rows, expected, numbers)
    result.data_rows = len(predictions)
    if not len(predictions):
        raise DlcError(f"{source.name}: there are no rows to verify; leave out --data")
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


def _refused(
    file: RuleFile, batch: Sequence[tuple[int, Row]]
) -> Iterator[tuple[str, int]]:
    for input in file.used_inputs:
        if input.kind in ("number", "boolean"):
            bad = set()
            for cell in {row[input.name] for _, row in batch}:
                try:
                    read_value(input, cell)
                except DlcError:
                    bad.add(cell)
            if bad:
                yield from (
                    (input.name, n) for n, row in batch if row[input.name] in bad
                )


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
    more = f" and {len(numbers) - 1:,} more" if len(numbers) > 1 else ""
    return f"data row {numbers[0]:,}{more}"
