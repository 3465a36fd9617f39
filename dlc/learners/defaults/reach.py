"""Which of a strategy's rules are worth writing, and which the user's limits allow."""

from collections.abc import Iterable, Iterator, Sequence

import numpy as np

from dlc.learners.options import LearnOptions
from dlc.logic.formula import TooHard
from dlc.logic.reach import Reach
from dlc.rules.ir import Member, Missing, Rule, RuleFile, Target
from dlc.scoring.batch import fired_rules
from dlc.search.problem import Problem

_FEW_LEVELS = 32  # a category with more is likely to meet new values


def as_file(rules: Sequence[Rule], problem: Problem) -> RuleFile:
    target = Target("", tuple(range(problem.classes)), (*rules, Rule((), None)))
    return RuleFile(problem.table.inputs, (target,))


def reachable(
    above: Sequence[Rule], rules: Sequence[Rule], problem: Problem
) -> Iterator[Rule]:
    """Those of `rules` that some row can be the first to match, below `above`."""
    if not rules:
        return
    file = as_file([*above, *rules], problem)
    witnessed = set(np.unique(fired_rules(file, problem.table)).tolist())
    space = Reach(file)
    for _ in above:
        space.descend()
    for position, rule in enumerate(rules, len(above)):
        try:
            if position in witnessed or space.possible(space.matches(rule)):
                yield rule
        except TooHard:
            yield rule  # a rule that never fires does no harm
        space.descend()


def unfamiliar(problem: Problem) -> Iterator[Rule]:
    """Rules that match a gap, or a new category, where training had none."""
    for name, column in problem.table.columns.items():
        kind, values = column.input.kind, column.values
        if kind == "text":
            continue
        if not (np.isnan(values) if kind == "number" else values < 0).any():
            yield Rule(((Missing(name),),), None)
        seen = np.unique(values[values >= 0]) if kind == "category" else ()
        if 0 < len(seen) <= _FEW_LEVELS:
            levels = tuple(column.levels[code] for code in seen)
            yield Rule(((Member(name, levels, negated=True),),), None)


def within_limits(
    learned: Sequence[Rule],
    proposed: Iterable[Rule],
    problem: Problem,
    options: LearnOptions,
) -> list[Rule]:
    """The proposed rules, up to the first that would take the list over a limit."""
    added: list[Rule] = []
    conditions = sum(rule.conditions for rule in learned)
    inputs = {test.input for rule in learned for test in rule.tests}
    inputs |= problem.paid_inputs
    for rule in proposed:
        conditions += rule.conditions
        inputs.update(test.input for test in rule.tests)
        sizes = (
            (len(learned) + len(added) + 1, options.max_rules),
            (conditions, options.max_conditions),
            (len(inputs), options.max_inputs),
        )
        if any(limit is not None and size > limit for size, limit in sizes):
            break
        added.append(rule)
    return added
