"""Every pattern worth considering in a text column, with the texts that it matches.

The patterns are the words, the prefixes at which the sorted vocabulary branches
("export" for "exported" and "exports"), and runs of digits. They depend on no label, so
one index serves all the topics of a multi-label table.
"""

from dataclasses import dataclass
from itertools import pairwise
from os.path import commonprefix

import numpy as np

from dlc.kernels import kernel
from dlc.rules.conditions import MAX_WORD_LENGTH
from dlc.rules.ir import Pattern
from dlc.scoring.word_counts import (
    WordCounts,
    count_matches,
    once_per_column,
    word_counts,
)
from dlc.tables.table import Column

SHORTEST_PREFIX = 4
LONGEST_PREFIX = 12
LONGEST_DIGIT_RUN = 12


@dataclass(frozen=True, eq=False)
class PatternIndex:
    """Pattern `i` matches the texts `rows[starts[i]:starts[i + 1]]`."""

    patterns: list[Pattern]  # words come first, so that they win ties
    starts: np.ndarray
    rows: np.ndarray


@once_per_column
def pattern_index(column: Column) -> PatternIndex:
    matrix = word_counts(column)
    repeated = np.flatnonzero(np.diff(matrix.starts) > 1).tolist()
    patterns = [
        Pattern("word", matrix.words[i])
        for i in repeated
        if len(matrix.words[i]) <= MAX_WORD_LENGTH
    ]
    patterns += _prefixes(matrix)
    spans = matrix.starts[np.array([*map(matrix.span, patterns)], int).reshape(-1, 2)]
    sizes = np.empty(len(patterns), np.int64)
    rows = np.empty((spans[:, 1] - spans[:, 0]).sum(), np.int32)
    _distinct_rows(spans, matrix.rows, np.full(matrix.texts, -1), rows, sizes)

    runs = [Pattern("digits", digits=n) for n in range(1, LONGEST_DIGIT_RUN + 1)]
    run_rows = [np.flatnonzero(count_matches(column, run)) for run in runs]
    return PatternIndex(
        patterns + runs,
        np.cumsum([0, *sizes.tolist(), *map(len, run_rows)]),
        np.concatenate([rows[: sizes.sum()], *run_rows], dtype=np.int32),
    )


def _prefixes(matrix: WordCounts) -> list[Pattern]:
    shared = {
        commonprefix(pair)
        for pair in pairwise(matrix.words)
        if pair[0][:SHORTEST_PREFIX] == pair[1][:SHORTEST_PREFIX]
    }
    return [Pattern("prefix", s) for s in sorted(shared) if len(s) <= LONGEST_PREFIX]


@kernel
def _distinct_rows(
    spans: np.ndarray,
    rows: np.ndarray,
    last_seen_in: np.ndarray,
    distinct: np.ndarray,
    sizes: np.ndarray,
) -> None:
    """Copy each span of `rows` to `distinct` without its repeats, noting its size."""
    end = 0
    for span in range(len(spans)):
        start = end
        for row in rows[spans[span, 0] : spans[span, 1]]:
            if last_seen_in[row] != span:
                last_seen_in[row] = span
                distinct[end] = row
                end += 1
        sizes[span] = end - start
