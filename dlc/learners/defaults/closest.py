"""Follow the rule with the fewest unmatched tests; of equals, the earliest.

A row misses at most d tests of a rule if it passes the rule with some d tests left out.
So list every rule less one test, then less two, and so on. The first that has no test
left matches every row, and is the `else`.
"""

from collections.abc import Iterator, Sequence
from itertools import combinations, count

from dlc.errors import DlcError
from dlc.learners.defaults.constant import majority
from dlc.learners.options import LearnOptions
from dlc.rules.ir import Rule
from dlc.search.problem import Problem

MAX_RELAXED = 20_000


def closest(
    rules: Sequence[Rule], problem: Problem, options: LearnOptions
) -> list[Rule]:
    if not rules:
        return majority(rules, problem, options)
    relaxed: list[Rule] = []
    for rule in _relaxations(rules):
        relaxed.append(rule)
        if not rule.clauses:
            break
        if len(relaxed) > MAX_RELAXED:
            raise DlcError(
                f"--default closest would add over {MAX_RELAXED:,} rules to this list; "
                "shorten its rules with --max-rule-length, or use --default osr"
            )
    return relaxed


def _relaxations(rules: Sequence[Rule]) -> Iterator[Rule]:
    for unmatched in count(1):
        for rule in rules:
            for kept in combinations(rule.clauses, len(rule.clauses) - unmatched):
                yield Rule(kept, rule.outcome)
