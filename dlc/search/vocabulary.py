"""Choosing the patterns of a text column that a learner may test, for one target.

Each pattern goes to the class that it is the best sign of, by the information that it
gives about that class against the rest. The classes then take turns to pick their best
patterns, so that a rare class gets its words too.

Among thousands of words, some will fit any few rows by chance. A word that tells little
about the whole table is therefore marked up: a test on it has to earn more. So do all
tests on long texts, where each misjudged text offers more words to blame.
"""

from typing import NamedTuple

import numpy as np

from dlc.kernels import inner, kernel
from dlc.rules.ir import Pattern
from dlc.search.patterns import pattern_index
from dlc.search.problem import Problem
from dlc.tables.table import Column

MIN_PATTERNS, PATTERNS, MAX_PATTERNS = 30, 500, 1000
PATTERNS_PER_CLASS = 20
MAX_CELLS = 30_000_000  # rows times patterns
# The best pattern's markup, in texts that match up to SHORT_TEXT patterns each.
MARKUP, SHORT_TEXT = 0.13, 16
LENGTH_MARKUP = 0.1  # added each time that texts get longer by a factor of e
SLOPE = 1.5  # times the best's markup, each time that a share falls by a factor of e
# To count as best, a pattern must explain this share of its class, or this many nats.
TELLING_SHARE, TELLING_NATS = 0.2, 50


class Candidate(NamedTuple):
    pattern: Pattern
    rows: np.ndarray  # the texts that it matches in
    counts: np.ndarray  # uint8: the words that match in each of them
    markup: float


def candidate_patterns(
    column: Column, problem: Problem, min_support: int
) -> list[Candidate]:
    """The most informative patterns that match at least `min_support` texts."""
    index = pattern_index(column)
    totals = problem.class_weights()
    supported = np.flatnonzero(np.diff(index.starts) >= min_support)
    starts, ends = index.starts[supported], index.starts[supported + 1]
    shares, signs = np.zeros(len(supported)), np.zeros(len(supported), np.int32)
    _best_classes(
        starts,
        ends,
        index.rows,
        problem.codes.astype(np.int32),
        problem.weights.astype(np.float64),
        totals,
        np.zeros_like(totals),
        shares,
        signs,
    )
    chosen = _take_turns(shares, signs, totals / totals.sum())[: _wanted(problem)]
    entropy = sum(n * np.log(totals.sum() / n) for n in totals[totals > 0])
    best = shares.max(initial=min(TELLING_SHARE, TELLING_NATS / (1 + entropy)))
    per_text = (ends - starts).sum() / max(problem.table.rows, 1)
    least = MARKUP + LENGTH_MARKUP * np.log(max(per_text / SHORT_TEXT, 1))
    markups = least * (1 + SLOPE * np.log(best / shares[chosen]))
    return [
        Candidate(index.patterns[pattern], *index.matches(pattern), markup)
        for pattern, markup in zip(supported[chosen].tolist(), markups.tolist())
    ]


def _wanted(problem: Problem) -> int:
    """Fewer where few rows stand out from the default, or where memory calls for it."""
    unusual = problem.table.rows - np.bincount(problem.codes, minlength=1).max()
    affordable = max(MAX_CELLS // (problem.table.rows + 1), MIN_PATTERNS)
    enough = min(max(PATTERNS, PATTERNS_PER_CLASS * problem.classes), MAX_PATTERNS)
    return min(MIN_PATTERNS + 2 * int(unusual), affordable, enough)


def _take_turns(shares: np.ndarray, signs: np.ndarray, sizes: np.ndarray) -> np.ndarray:
    """The patterns that tell anything: each class's best, then its second best, ...

    A class that holds most of the rows is the default, and picks less often.
    """
    useful = np.flatnonzero(shares > 1e-9)
    useful = useful[np.lexsort((-shares[useful], signs[useful]))]
    ranks = np.arange(len(useful)) - np.searchsorted(signs[useful], signs[useful])
    pace = np.sqrt(np.maximum(1 - sizes, 0.1))
    return useful[np.lexsort((-shares[useful], ranks / pace[signs[useful]]))]


@kernel
def _best_classes(
    starts: np.ndarray,
    ends: np.ndarray,
    rows: np.ndarray,
    codes: np.ndarray,
    weights: np.ndarray,
    totals: np.ndarray,
    matched: np.ndarray,
    shares: np.ndarray,
    signs: np.ndarray,
) -> None:
    """For each pattern, the class that it is the best sign of, and the share of that
    class's entropy which it explains. `matched` is scratch, zero between uses.
    """
    total = 0.0
    for weight in totals:
        total += weight
    for pattern in range(len(shares)):
        covered = 0.0
        for row in rows[starts[pattern] : ends[pattern]]:
            matched[codes[row]] += weights[row]
            covered += weights[row]
        for code in range(len(totals)):
            hits, matched[code] = matched[code], 0.0
            if hits * total > totals[code] * covered and totals[code] < total:
                left = code_length(hits, covered)
                left += code_length(totals[code] - hits, total - covered)
                share = 1 - left / code_length(totals[code], total)
                if share > shares[pattern]:
                    shares[pattern], signs[pattern] = share, code


@inner
def code_length(hits: float, total: float) -> float:
    """`total` times the entropy of `hits / total`."""
    if not 0 < hits < total:
        return 0.0
    return -hits * np.log(hits / total) - (total - hits) * np.log1p(-hits / total)
