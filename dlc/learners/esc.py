"""Stochastic decision lists (Li and Yamanishi 2002): DL-ESC, and its variant DL-SC.

1. Keep the words, and other tests, whose split lowers stochastic complexity most.
2. Append the conjunction of up to three of them that lowers the complexity of the
   remaining rows most, set its rows aside, and repeat while there is a gain.
3. Drop the last rule for as long as the errors it saves do not pay for its penalty.

DL-ESC grows and prunes by extended stochastic complexity, which counts errors; DL-SC
uses stochastic complexity throughout. docs/text.md says where this departs from the paper.
"""

from dataclasses import replace

import numpy as np

from dlc.errors import DlcError
from dlc.learners.budget import features_of
from dlc.learners.complexity import Measure, best_conjunction, split_gain
from dlc.learners.coverage import Conjunction, Coverage, segments_of
from dlc.learners.limits import within_limits
from dlc.learners.options import LearnOptions
from dlc.progress import advance
from dlc.rules.ir import Rule
from dlc.search.binning import Feature
from dlc.search.problem import Problem

LITERALS = 200  # a hundred words, each present or absent
LONGEST_RULE = 3
NUMBER_BINS = 16
MAX_SEGMENTS = 5_000  # runs of up to 64 rows with one class and weight
LEAST_GAIN, ROWS_PER_GAIN = 0.5, 20_000  # a rule must gain this, or 1 per so many rows

SC = Measure(extended=False)
GROWING = Measure(extended=True, penalty=0.1)
PRUNING = Measure(extended=True, penalty=1.0)


def learn(problem: Problem, options: LearnOptions) -> tuple[Rule, ...]:
    return _learn(problem, options, GROWING, PRUNING)


def learn_sc(problem: Problem, options: LearnOptions) -> tuple[Rule, ...]:
    return _learn(problem, options, SC, SC)


def _learn(
    problem: Problem, options: LearnOptions, growing: Measure, pruning: Measure
) -> tuple[Rule, ...]:
    data = _coverage(problem, options)
    grown = _grow(data, options, growing)
    rules = [Rule(data.literals.conjunction(c), int(n.argmax())) for c, n in grown]
    counts = [n for _, n in grown[: len(within_limits((), rules, problem, options))]]
    left = data.counts(data.everything) - sum(counts)
    while counts and split_gain(pruning, left + counts[-1], counts[-1]) <= 0:
        left = left + counts.pop()
    return (*rules[: len(counts)], Rule((), int(left.argmax())))


def _coverage(problem: Problem, options: LearnOptions) -> Coverage:
    order = np.lexsort((problem.weights, problem.codes))
    ordered = problem.take(order)
    if len(segments_of(ordered).word) > MAX_SEGMENTS:
        raise DlcError(
            f"--learner {options.learner} takes up to about {64 * MAX_SEGMENTS:,} rows, "
            f"or {MAX_SEGMENTS:,} different weights; use --learner search"
        )
    # Binned before sorting, so that all the topics share one splitting into words.
    features = [
        replace(feature, codes=feature.codes[order])
        for feature in features_of(problem, options, NUMBER_BINS)
        if feature.pattern is None or feature.pattern.kind == "word"
    ]
    return Coverage(ordered, list(map(_present_or_absent, features)), options.negation)


def _present_or_absent(feature: Feature) -> Feature:
    if feature.pattern is None:
        return feature
    return replace(feature, codes=np.minimum(feature.codes, 2), bins=3)


def _selected_literals(data: Coverage) -> np.ndarray:
    """The best by stochastic complexity. Narrow ones come first: they cut the search."""
    whole, parts = data.counts(data.everything), data.counts_by_literal(data.everything)
    gains = np.array([split_gain(SC, whole, part) for part in parts])
    best = np.argsort(-gains.round(9), kind="stable")[:LITERALS]
    return best[np.argsort(2 * parts[best].sum(axis=1) > whole.sum(), kind="stable")]


def _grow(
    data: Coverage, options: LearnOptions, measure: Measure
) -> list[tuple[Conjunction, np.ndarray]]:
    """Each rule's conjunction, with the class counts of the rows that it decides."""
    literals, rows = _selected_literals(data), data.everything
    longest = min(LONGEST_RULE, options.max_rule_length or LONGEST_RULE)
    total = data.problem.table.rows
    least_gain = max(LEAST_GAIN, total / ROWS_PER_GAIN)
    grown: list[tuple[Conjunction, np.ndarray]] = []
    while len(grown) != options.max_rules and (
        found := best_conjunction(data, literals, rows, measure, longest, least_gain)
    ):
        covered = rows & data.rows_of(found)
        grown.append((found, data.counts(covered)))
        rows = rows & ~covered
        advance("growing rules", total - data.counts(rows).sum(), total)
    advance("growing rules", total, total)
    return grown
