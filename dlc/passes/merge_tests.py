"""Merges a rule's bounds in one direction on a number, and its sets on a category.

x > 1 and x > 2 and c != "a" and c != "b"    ->    x > 2 and c not in {"a", "b"}
(c = "a" or c = "b" or x < 1 or x < 2)       ->    (c in {"a", "b"} or x < 2)
"""

from collections.abc import Hashable, Sequence
from dataclasses import replace

from dlc.logic.numbers import cut_of
from dlc.rules.ir import Clause, Compare, Member, Rule, RuleFile, Target, Test
from dlc.rules.values import compared_form


def merge_tests(file: RuleFile) -> Target:
    (target,) = file.targets
    return replace(
        target, rules=tuple(_merge_rule(file, rule) for rule in target.rules)
    )


def _merge_rule(file: RuleFile, rule: Rule) -> Rule:
    clauses = [_merge(file, clause, both=False) for clause in rule.clauses]
    alone = _merge(file, [c[0] for c in clauses if len(c) == 1], both=True)
    choices = dict.fromkeys(clause for clause in clauses if len(clause) > 1)
    return replace(rule, clauses=(*((test,) for test in alone), *choices))


def _merge(file: RuleFile, tests: Sequence[Test], both: bool) -> Clause:
    """The fewest tests that say the same, joined by `and` if `both`, or else by `or`."""
    merged: dict[Hashable, Test] = {}
    for test in tests:
        if isinstance(test, Compare):
            upward = ">" in test.operator
            earlier = merged.setdefault((test.input, upward), test)
            assert isinstance(earlier, Compare)
            choose = max if upward == both else min
            merged[test.input, upward] = choose(earlier, test, key=cut_of)
        elif isinstance(test, Member) and test.input in merged:
            earlier = merged[test.input]
            assert isinstance(earlier, Member)
            joined = _join_sets(file, earlier, test, both)
            merged[test.input if joined.values else test] = (
                joined if joined.values else test
            )
        else:
            merged[test.input if isinstance(test, Member) else test] = test
    return tuple(merged.values())


def _join_sets(file: RuleFile, first: Member, second: Member, both: bool) -> Member:
    input, join = file.input_named[first.input], all if both else any
    sets = [({compared_form(input, v) for v in t.values}, t) for t in (first, second)]
    negated = join(test.negated for _, test in sets)  # whether unnamed values pass
    values = {compared_form(input, v): v for v in (*first.values, *second.values)}
    exceptions = tuple(
        value
        for form, value in values.items()
        if join((form in forms) != test.negated for forms, test in sets) != negated
    )
    return Member(first.input, exceptions, negated)
