"""The reference interpreter: the definition that everything else must agree with."""

import operator
from collections.abc import Mapping
from typing import Any

from dlc.rules.ir import Compare, Has, Input, Member, Missing, Rule, RuleFile, Test
from dlc.rules.values import named_values, read_value
from dlc.rules.words import matches, split_words

OPERATORS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}


def rule_numbers(file: RuleFile, row: Mapping[str, Any]) -> tuple[int, ...]:
    """For each target, the number of the first rule that matches the row."""
    values = read_row(file, row)
    return tuple(
        next(n for n, rule in target.numbered() if rule_matches(file, rule, values))
        for target in file.targets
    )


def read_row(file: RuleFile, row: Mapping[str, Any]) -> dict[str, Any]:
    """The value of each input that the rules use; for a text, its words."""
    values: dict[str, Any] = {}
    for input in file.used_inputs:
        value = read_value(input, row[input.name])
        values[input.name] = split_words(str(value)) if input.kind == "text" else value
    return values


def rule_matches(file: RuleFile, rule: Rule, values: Mapping[str, Any]) -> bool:
    return all(
        any(passes(t, file.input_named[t.input], values[t.input]) for t in clause)
        for clause in rule.clauses
    )


def passes(test: Test, input: Input, value: Any) -> bool:
    if isinstance(test, Missing):
        return (value is None) != test.negated
    if value is None:
        return False
    if isinstance(test, Compare):
        return OPERATORS[test.operator](value, test.threshold)
    if isinstance(test, Member):
        return (value in named_values(input, test.values)) != test.negated
    if isinstance(test, Has):
        found = sum(matches(test.pattern, word) for word in value)
        return (found >= test.times) != test.negated
    return value == test.value
