"""The two strategies that give one answer to every unmatched row."""

from collections.abc import Sequence

import numpy as np

from dlc.learners.options import LearnOptions
from dlc.rules.ir import Rule
from dlc.scoring.batch import fired_rules
from dlc.search.problem import Problem


def majority(
    rules: Sequence[Rule], problem: Problem, options: LearnOptions
) -> list[Rule]:
    """The commonest class in training."""
    return [problem.commonest()]


def uncovered(
    rules: Sequence[Rule], problem: Problem, options: LearnOptions
) -> list[Rule]:
    """The commonest class among the rows that no rule covers, or else among all."""
    left = fired_rules(problem.as_file(rules), problem.table)[0] == len(rules)
    if not left.any():
        return majority(rules, problem, options)
    weights = np.bincount(problem.codes[left], problem.weights[left])
    return [Rule((), int(weights.argmax()))]
