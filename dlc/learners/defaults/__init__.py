"""What to answer when no rule matches (Lin 1996), as ordinary rules that end the list.

A strategy takes the learner's rules, without the `else`, and proposes further rules and
a new `else`. Those that can never fire, or would break one of the user's limits, are
left out, and the rest are marked as fallback rules.
"""

from collections.abc import Callable, Sequence
from dataclasses import replace

from dlc.errors import DlcError, suggestion
from dlc.learners.defaults.closest import closest
from dlc.learners.defaults.constant import majority, uncovered
from dlc.learners.defaults.more_rules import more_rules
from dlc.learners.defaults.osr import osr
from dlc.learners.defaults.reach import reachable, within_limits
from dlc.learners.options import LearnOptions
from dlc.rules.ir import Rule
from dlc.search.problem import Problem

Strategy = Callable[[Sequence[Rule], Problem, LearnOptions], list[Rule]]

STRATEGIES: dict[str, Strategy] = {
    "majority": majority,
    "uncovered": uncovered,
    "osr": osr,
    "more-rules": more_rules,
    "closest": closest,
}


def apply_default(
    strategy: str, rules: Sequence[Rule], problem: Problem, options: LearnOptions
) -> tuple[Rule, ...]:
    """The list with its `else` replaced by the strategy's rules."""
    if strategy not in STRATEGIES:
        hint = suggestion(strategy, STRATEGIES)
        raise DlcError(f'--default: no strategy is named "{strategy}"{hint}')
    learned = rules[:-1]
    *proposed, otherwise = STRATEGIES[strategy](learned, problem, options)
    added = within_limits(
        learned, reachable(learned, proposed, problem), problem, options
    )
    while added and added[-1].outcome == otherwise.outcome:
        added.pop()
    return (*learned, *(replace(rule, fallback=True) for rule in (*added, otherwise)))
