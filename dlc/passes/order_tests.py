"""Puts a rule's cheap tests first, so that the costly ones are often skipped.

note has "crew" and sex = "f" and age > 5    ->    age > 5 and sex = "f" and note has "crew"
"""

from dataclasses import replace

from dlc.rules.ir import Clause, Has, Member, Rule, RuleFile, Target, Test

# In comparisons of two numbers.
_STRING_COST = 4
_TEXT_COST = 100


def order_tests(file: RuleFile) -> Target:
    (target,) = file.targets
    return replace(target, rules=tuple(map(_order_rule, target.rules)))


def _order_rule(rule: Rule) -> Rule:
    clauses = [tuple(sorted(clause, key=_cost)) for clause in rule.clauses]
    return replace(rule, clauses=tuple(sorted(clauses, key=_clause_cost)))


def _clause_cost(clause: Clause) -> int:
    return sum(map(_cost, clause))


def _cost(test: Test) -> int:
    if isinstance(test, Member):
        return _STRING_COST * len(test.values)
    return _TEXT_COST if isinstance(test, Has) else 1
