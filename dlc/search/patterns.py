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
from dlc.rules.conditions import MAX_TIMES, MAX_WORD_LENGTH
from dlc.rules.ir import Pattern
from dlc.scoring.word_counts import count_matches, word_counts
from dlc.tables.table import Column, once_per_column

# A prefix needs this many letters, or fewer where a letter says more, as in Korean.
SHORTEST_PREFIX, SHORTEST_PREFIX_BYTES = 4, 6
LONGEST_PREFIX = 12
LONGEST_DIGIT_RUN = 12


@dataclass(frozen=True, eq=False)
class PatternIndex:
    """Pattern `i` matches in the texts `rows[starts[i]:starts[i + 1]]`."""

    patterns: list[Pattern]  # words come first, so that they win ties
    starts: np.ndarray
    rows: np.ndarray  # int32
    counts: np.ndarray  # uint8: the words that match, up to MAX_TIMES

    def matches(self, pattern: int) -> tuple[np.ndarray, np.ndarray]:
        """One pattern's rows and counts."""
        entries = slice(self.starts[pattern], self.starts[pattern + 1])
        return self.rows[entries], self.counts[entries]


@once_per_column
def pattern_index(column: Column) -> PatternIndex:
    matrix = word_counts(column)
    short = np.flatnonzero([len(word) <= MAX_WORD_LENGTH for word in matrix.words])
    words = [Pattern("word", matrix.words[i]) for i in short.tolist()]
    prefixes = _prefixes(matrix.words)
    spans = np.array([*zip(short, short + 1), *map(matrix.span, prefixes)], np.intp)
    spans = matrix.starts[spans.reshape(-1, 2)]

    most = int((spans[:, 1] - spans[:, 0]).sum())
    rows, counts = np.empty(most, np.int32), np.empty(most, np.uint8)
    starts, place = np.zeros(len(spans) + 1, np.int64), np.full(matrix.texts, -1)
    _merge(spans, matrix.rows, matrix.counts, place, starts, rows, counts)

    runs = [Pattern("digits", digits=n) for n in range(LONGEST_DIGIT_RUN, 0, -1)]
    found = np.array([count_matches(column, run) for run in runs]).clip(max=MAX_TIMES)
    return PatternIndex(
        words + prefixes + runs,
        np.append(starts, starts[-1] + np.count_nonzero(found, axis=1).cumsum()),
        np.append(rows[: starts[-1]], found.nonzero()[1].astype(np.int32)),
        np.append(counts[: starts[-1]], found[found > 0].astype(np.uint8)),
    )


def _prefixes(words: list[str]) -> list[Pattern]:
    shared = {commonprefix(pair) for pair in pairwise(words)}
    return [
        Pattern("prefix", text)
        for text in sorted(shared)
        if SHORTEST_PREFIX <= len(text) <= LONGEST_PREFIX
        or len(text) < SHORTEST_PREFIX
        and len(text.encode(errors="replace")) >= SHORTEST_PREFIX_BYTES
    ]


@kernel
def _merge(
    spans: np.ndarray,
    word_rows: np.ndarray,
    word_counts: np.ndarray,
    place: np.ndarray,
    starts: np.ndarray,
    rows: np.ndarray,
    counts: np.ndarray,
) -> None:
    """Copy each span of entries, adding up those of one text; `place` says where it is."""
    end = 0
    for span in range(len(spans)):
        for entry in range(spans[span, 0], spans[span, 1]):
            row = word_rows[entry]
            if place[row] < starts[span]:
                place[row], rows[end], counts[end] = end, row, 0
                end += 1
            counts[place[row]] = min(counts[place[row]] + word_counts[entry], MAX_TIMES)
        starts[span + 1] = end
