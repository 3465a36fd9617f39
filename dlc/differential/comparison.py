"""The answers that generated code must give, and where the ones it gave differ.

The interpreter supplies them. Where it would take over a second or so, the batch scorer
does, on values read by the interpreter's own functions. Neither shares code with a back end.
"""

import math
from collections.abc import Iterator, Sequence
from functools import lru_cache, partial
from typing import Any, NamedTuple

from dlc.differential.runner import Answer, Answers, Row, RunFailed
from dlc.rules.interpreter import rule_numbers
from dlc.rules.ir import Input, RuleFile, Target
from dlc.rules.values import read_value

INTERPRETER_BUDGET = 300_000  # rows times rules


class Mismatch(NamedTuple):
    row: int  # from 0
    target: Target
    expected: Answer
    got: Answer


def expected_answers(file: RuleFile, rows: Sequence[Row]) -> Answers:
    by_number = [
        {n: Answer(n, t.label(rule), t.probabilities(rule)) for n, rule in t.numbered()}
        for t in file.targets
    ]
    if len(rows) * sum(map(len, by_number)) <= INTERPRETER_BUDGET:
        numbers = (rule_numbers(file, row) for row in rows)
        return [tuple(map(dict.__getitem__, by_number, row)) for row in numbers]
    by_position = [list(answers.values()) for answers in by_number]
    return [
        tuple(map(list.__getitem__, by_position, r))
        for r in batch_positions(file, rows)
    ]


def batch_positions(file: RuleFile, rows: Sequence[Row]) -> list[list[int]]:
    import numpy as np

    from dlc.scoring.batch import fired_rules
    from dlc.tables.table import Column, Table

    def column(input: Input) -> Column:
        read = lru_cache(None, typed=True)(partial(read_value, input))
        values: list[Any] = [read(row[input.name]) for row in rows]
        if input.kind == "text":
            return Column(input, np.array(values, object))
        if input.kind == "number":
            return Column(
                input, np.array([math.nan if v is None else v for v in values])
            )
        if input.kind == "boolean":
            return Column(
                input, np.array([-1 if v is None else int(v) for v in values])
            )
        codes: dict[Any, int] = {None: -1}
        coded = [codes.setdefault(value, len(codes) - 1) for value in values]
        return Column(input, np.array(coded), tuple(codes)[1:])

    table = Table({input.name: column(input) for input in file.used_inputs}, len(rows))
    return fired_rules(file, table).T.tolist()


def mismatches(file: RuleFile, expected: Answers, got: Answers) -> Iterator[Mismatch]:
    """For each row that differs, the first target that does. There is no tolerance."""
    if len(got) != len(expected) or any(len(row) != len(file.targets) for row in got):
        raise RunFailed("the code did not give one answer for each row and target")
    for index, (wanted, given) in enumerate(zip(expected, got)):
        for target, want, have in zip(file.targets, wanted, given):
            if not _agree(target, want, have):
                yield Mismatch(index, target, want, have)
                break


def _agree(target: Target, expected: Answer, got: Answer) -> bool:
    if got.label != expected.label or type(got.label) is not type(expected.label):
        return False
    if got == expected or got.rule is None:
        return True
    if expected.probabilities is None or expected.label is None:
        return False
    own = expected.probabilities[target.labels.index(expected.label)]
    return got.rule == expected.rule and got.probabilities == (own,)
