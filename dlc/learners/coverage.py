"""What the classic learners ask of the data: which classes does a conjunction cover?

Rows are sorted by class and weight, so that a word of a bitset falls into very few
segments of like rows, and counting a segment is one population count.
"""

from collections.abc import Callable, Iterator
from math import comb
from typing import NamedTuple

import numpy as np

from dlc.errors import DlcError
from dlc.kernels import inner, kernel
from dlc.learners.options import LearnOptions
from dlc.search.binning import Feature, bin_column, default_support
from dlc.search.bitsets import pack, popcount
from dlc.search.literals import literals_of
from dlc.search.problem import Problem

Conjunction = tuple[int, ...]  # indices of literals

EVERY_CUT = 65_000  # as many bins as a feature can have
MAX_BITS = 1 << 32  # of literals times rows
_GREEDY_STEP = 10**6  # segments counted to choose one test
_PYTHON_STEP = 10_000  # the cost of one step in Python, in segments counted


class Segments(NamedTuple):
    word: np.ndarray
    bits: np.ndarray
    label: np.ndarray
    weight: np.ndarray  # of each of its rows


class Coverage:
    """A problem's literals, and the means to count the classes in a set of rows."""

    def __init__(self, problem: Problem, features: list[Feature], negation: bool):
        self.problem = problem
        rows = problem.table.rows
        if most_literals(features) * rows > MAX_BITS:
            raise DlcError(
                f"{rows:,} rows and about {most_literals(features):,} tests are too "
                "many to search; name fewer columns with --use, or use --learner search"
            )
        self.literals = literals_of(features, rows, negation)
        self.passes = self.literals.passes
        self.everything = pack(np.ones(rows, bool))
        self.segments = segments_of(problem)

    def rows_of(self, conjunction: Conjunction) -> np.ndarray:
        return np.bitwise_and.reduce([self.everything, *self.passes[[*conjunction]]])

    def counts(self, rows: np.ndarray) -> np.ndarray:
        """The weight of each class among the rows."""
        return self._count(rows, self.everything[None])[0]

    def counts_by_literal(self, rows: np.ndarray) -> np.ndarray:
        """Shape (literals, classes): the same for the rows that pass each literal."""
        return self._count(rows, self.passes)

    def _count(self, rows: np.ndarray, passes: np.ndarray) -> np.ndarray:
        held = np.flatnonzero(rows[self.segments.word] & self.segments.bits)
        segments = Segments(*(part[held] for part in self.segments))
        counts = np.empty((len(passes), self.problem.classes))
        _count_each(segments, rows, passes, counts)
        return counts

    def conjunctions(
        self, rows: np.ndarray, length: int, promising: Callable[[np.ndarray], bool]
    ) -> Iterator[tuple[Conjunction, np.ndarray]]:
        """Each set of `length` literals, in order, with those of `rows` that it covers.

        A branch is cut where `promising`, given the covered rows, says so.
        """
        if length == 0:
            yield (), rows
            return
        for parent, covered in self.conjunctions(rows, length - 1, promising):
            for literal in range(parent[-1] + 1 if parent else 0, len(self.passes)):
                narrowed = covered & self.passes[literal]
                if promising(narrowed):
                    yield (*parent, literal), narrowed


def greedy_coverage(
    problem: Problem, options: LearnOptions, negation: bool
) -> Coverage:
    """For a learner that tries every literal at each step, one step at a time."""
    problem = sorted_by_class(problem)
    steps = len(segments_of(problem).word) + problem.classes
    features = finest_features(problem, options, lambda n: n * steps <= _GREEDY_STEP)
    return Coverage(problem, features, negation)


def count_rows(rows: np.ndarray) -> int:
    return int(np.bitwise_count(rows).sum())


def sorted_by_class(problem: Problem) -> Problem:
    return problem.take(np.lexsort((problem.weights, problem.codes)))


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


def most_literals(features: list[Feature]) -> int:
    """Two for each cut or value, and two for gaps."""
    return sum(
        2 * (f.bins - 2 + (f.kind == "category" and f.bins > 3) + (f.codes.min() == 0))
        for f in features
    )


def search_cost(literals: int, length: int, segments: int) -> int:
    """The work of visiting every conjunction of up to `length` literals."""
    return sum(
        comb(literals, n) * (segments + 20) + comb(literals, n - 1) * _PYTHON_STEP
        for n in range(1, min(length, literals, 40) + 1)
    )


def refuse_size_limits(options: LearnOptions) -> None:
    for name in ("max_rules", "max_conditions", "max_inputs"):
        if getattr(options, name) is not None:
            raise DlcError(
                f"--learner {options.learner} cannot search under "
                f"--{name.replace('_', '-')}; drop that limit, or use --learner search"
            )


def segments_of(problem: Problem) -> Segments:
    row = np.arange(problem.table.rows)
    starts = row % 64 == 0
    starts[1:] |= (np.diff(problem.codes) != 0) | (np.diff(problem.weights) != 0)
    first = np.flatnonzero(starts)
    bits = np.bitwise_or.reduceat(np.uint64(1) << (row % 64).astype(np.uint64), first)
    labels = problem.codes[first].astype(np.int64)
    return Segments(first // 64, bits, labels, problem.weights[first])


@inner
def count_classes(
    segments: Segments, rows: np.ndarray, passes: np.ndarray, counts: np.ndarray
) -> None:
    """Fill `counts` with each class's weight among the rows that are in both bitsets."""
    for label in range(len(counts)):
        counts[label] = 0.0
    label, total = 0, 0.0  # summed apart from `counts`, to stay in a register
    for segment in range(len(segments.word)):
        if segments.label[segment] != label:
            counts[label] += total
            label, total = segments.label[segment], 0.0
        word = segments.word[segment]
        found = popcount(rows[word] & passes[word] & segments.bits[segment])
        total += found * segments.weight[segment]
    counts[label] += total


@kernel
def _count_each(
    segments: Segments, rows: np.ndarray, passes: np.ndarray, counts: np.ndarray
) -> None:
    for literal in range(len(passes)):
        count_classes(segments, rows, passes[literal], counts[literal])
