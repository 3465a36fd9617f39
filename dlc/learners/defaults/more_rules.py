"""Also keep the minimal, homogeneous rules that were the best for no training row.

There can be millions, so this takes those of up to two tests, the most accurate first,
and stops after `MAX_RULES` that can fire on values like those in training. What is still
unmatched goes by `uncovered`.
"""

from collections.abc import Sequence
from itertools import islice

from dlc.learners.brutedl import prepare, ranked_rules, rule_of
from dlc.learners.defaults.constant import uncovered
from dlc.learners.options import LearnOptions
from dlc.learners.reach import reachable, unfamiliar
from dlc.rules.ir import Rule
from dlc.search.problem import Problem

DEPTH = 2
MAX_TRIED = 2_000
MAX_RULES = 100
_FINE_COST = 3 * 10**6  # few cuts, or the best rules would all be nearly the same


def more_rules(
    rules: Sequence[Rule], problem: Problem, options: LearnOptions
) -> list[Rule]:
    depth = min(DEPTH, options.max_rule_length or DEPTH)
    data, depth = prepare(problem, options, depth, _FINE_COST)
    ranked = ranked_rules(data, depth, compete=False)[:MAX_TRIED]
    tried = [rule_of(data, conjunction) for conjunction in ranked]
    kept = islice(reachable([*unfamiliar(problem), *rules], tried, problem), MAX_RULES)
    return [*kept, *uncovered(rules, problem, options)]
