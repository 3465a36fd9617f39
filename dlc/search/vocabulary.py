"""Choosing the patterns of a text column that a learner may test, for one target.

Each pattern goes to the class that it is the best sign of, by the information that it
gives about that class against the rest. The classes then take turns to pick their best
patterns, so that a rare class gets its words too.
"""

import numpy as np

from dlc.kernels import inner, kernel
from dlc.rules.conditions import MAX_TIMES
from dlc.rules.ir import Pattern
from dlc.scoring.word_counts import count_matches
from dlc.search.patterns import pattern_index
from dlc.tables.table import Column

PATTERNS = 200
PATTERNS_PER_CLASS = 10
MIN_SUPPORT = 2


def candidate_patterns(
    column: Column,
    codes: np.ndarray,
    classes: int,
    weights: np.ndarray | None,
    min_support: int | None,
) -> list[tuple[Pattern, np.ndarray]]:
    """The most informative patterns, best first, each with its count in every text."""
    index = pattern_index(column)
    weights = np.ones(len(codes)) if weights is None else weights.astype(np.float64)
    gains = np.zeros(len(index.patterns))
    signs = np.zeros(len(index.patterns), np.int32)
    totals = np.bincount(codes, weights, classes)
    _best_classes(
        index.starts,
        index.rows,
        codes.astype(np.int32),
        weights,
        totals,
        np.zeros(classes),
        gains,
        signs,
    )
    gains[np.diff(index.starts) < (min_support or MIN_SUPPORT)] = 0
    chosen = _take_turns(gains, signs)[: max(PATTERNS, PATTERNS_PER_CLASS * classes)]
    return [
        (pattern, count_matches(column, pattern).clip(0, MAX_TIMES).astype(np.uint8))
        for pattern in (index.patterns[i] for i in chosen)
    ]


def _take_turns(gains: np.ndarray, signs: np.ndarray) -> np.ndarray:
    """The patterns with a gain: each class's best, then each one's second best, ..."""
    useful = np.flatnonzero(gains > 0)
    useful = useful[np.lexsort((-gains[useful], signs[useful]))]
    turns = np.arange(len(useful)) - np.searchsorted(signs[useful], signs[useful])
    return useful[np.lexsort((-gains[useful], turns))]


@kernel
def _best_classes(
    starts: np.ndarray,
    rows: np.ndarray,
    codes: np.ndarray,
    weights: np.ndarray,
    totals: np.ndarray,
    matched: np.ndarray,
    gains: np.ndarray,
    signs: np.ndarray,
) -> None:
    """For each pattern, the class that it is the best sign of, and the gain in nats."""
    total = 0.0
    for weight in totals:
        total += weight
    for pattern in range(len(gains)):
        covered = 0.0
        for row in rows[starts[pattern] : starts[pattern + 1]]:
            matched[codes[row]] += weights[row]
            covered += weights[row]
        for code in range(len(totals)):
            hits, matched[code] = matched[code], 0.0
            if hits * total > totals[code] * covered:
                gain = (
                    _code_length(totals[code], total)
                    - _code_length(hits, covered)
                    - _code_length(totals[code] - hits, total - covered)
                )
                if gain > gains[pattern]:
                    gains[pattern], signs[pattern] = gain, code


@inner
def _code_length(hits: float, total: float) -> float:
    """`total` times the entropy of `hits / total`."""
    if not 0 < hits < total:
        return 0.0
    return -hits * np.log(hits / total) - (total - hits) * np.log1p(-hits / total)
