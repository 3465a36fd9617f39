"""How finely a classic learner can afford to cut the data."""

from collections.abc import Callable
from math import comb

from dlc.learners.coverage import Coverage, most_literals, segments_of, sorted_by_class
from dlc.learners.options import LearnOptions
from dlc.search.binning import Feature, bin_column, default_support
from dlc.search.problem import Problem

EVERY_CUT = 65_000  # as many bins as a feature can have
_GREEDY_STEP = 10**6  # segments counted to choose one test
_PYTHON_STEP = 10_000  # the cost of one step in Python, in segments counted


def greedy_coverage(
    problem: Problem, options: LearnOptions, negation: bool
) -> Coverage:
    """For a learner that tries every literal at each step, one step at a time."""
    problem = sorted_by_class(problem)
    steps = len(segments_of(problem).word) + problem.classes
    features = finest_features(problem, options, lambda n: n * steps <= _GREEDY_STEP)
    return Coverage(problem, features, negation)


def features_of(problem: Problem, options: LearnOptions, bins: int) -> list[Feature]:
    """Numbers get at most `bins` bins; categories keep every level with support."""
    support = options.min_support or default_support(problem.table.rows)
    return [
        feature
        for column in problem.table.columns.values()
        for feature in bin_column(
            column,
            problem,
            bins if column.input.kind == "number" else EVERY_CUT,
            support,
        )
    ]


def finest_features(
    problem: Problem, options: LearnOptions, affordable: Callable[[int], bool]
) -> list[Feature]:
    """Cut numbers as finely as `affordable`, given the literals, allows; at worst in 4."""
    for bins in (256, 64, 32, 16, 8, 4):
        features = features_of(problem, options, bins)
        if affordable(most_literals(features)):
            break
    return features


def search_cost(literals: int, length: int, segments: int) -> int:
    """The work of visiting every conjunction of up to `length` literals."""
    return sum(
        comb(literals, n) * (segments + 20) + comb(literals, n - 1) * _PYTHON_STEP
        for n in range(1, min(length, literals, 40) + 1)
    )
