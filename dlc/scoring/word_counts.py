"""A text column as a sparse matrix of word counts, made once and kept with the column.

The words are those of `rules.words.split_words`, found a batch of texts at a time:
table look-ups fold and classify every character, a space goes after each word, and
`str.split` cuts there. The vocabulary is sorted, so the words that share a prefix, and
their entries in the matrix, lie side by side.
"""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache, cached_property
from itertools import count, pairwise

import numpy as np

from dlc.rules.ir import Pattern
from dlc.rules.unicode_tables import SEPARATORS, SOLITARY
from dlc.rules.words import FOLDS, matches
from dlc.tables.table import Column, once_per_column

BATCH_CHARACTERS = 1 << 18
_CODE_POINTS = 0x110000
_SEPARATOR, _LETTER, _SOLITARY = 0, 1, 2


@dataclass(frozen=True, eq=False)
class WordCounts:
    """Word `i` is in the texts `rows[starts[i]:starts[i + 1]]`, `counts[...]` times."""

    texts: int
    words: list[str]  # sorted
    starts: np.ndarray
    rows: np.ndarray  # int32, rising within a word
    counts: np.ndarray  # int32

    def span(self, pattern: Pattern) -> tuple[int, int]:
        """The first word that a word or prefix pattern matches, and the end."""
        text = pattern.text
        key = (lambda word: word[: len(text)]) if pattern.kind == "prefix" else str
        return bisect_left(self.words, text), bisect_right(self.words, text, key=key)

    def entries(self, pattern: Pattern) -> slice | np.ndarray:
        """Where in `rows` and `counts` the words that match the pattern are."""
        if pattern.kind != "digits":
            first, end = self.span(pattern)
            return slice(self.starts[first], self.starts[end])
        matching = np.zeros(len(self.words), bool)
        matching[[i for i in self._numeric if matches(pattern, self.words[i])]] = True
        return np.flatnonzero(np.repeat(matching, np.diff(self.starts)))

    @cached_property
    def _numeric(self) -> list[int]:
        """The words that could hold a digit."""
        return [i for i, word in enumerate(self.words) if not word.isalpha()]


def count_matches(column: Column, pattern: Pattern) -> np.ndarray:
    """For each text, how many of its words match the pattern."""
    matrix = word_counts(column)
    entries = matrix.entries(pattern)
    found = np.zeros(matrix.texts, np.int32)
    np.add.at(found, matrix.rows[entries], matrix.counts[entries])
    return found


@once_per_column
def word_counts(column: Column) -> WordCounts:
    number_of: defaultdict[str, int] = defaultdict(count().__next__)
    none = np.empty((3, 0), np.int32)
    parts = [none]
    for first, texts in _batches(column.values):
        words, rows = _split(texts)
        numbers = np.fromiter(map(number_of.__getitem__, words), np.int64, len(words))
        pairs, counts = np.unique(numbers << 32 | first + rows, return_counts=True)
        parts.append(np.array([pairs >> 32, pairs & 0xFFFFFFFF, counts], np.int32))
    numbers, rows, counts = np.concatenate(parts, axis=1)

    words = sorted(number_of)
    rank = np.empty(len(words), np.int32)
    rank[[number_of[word] for word in words]] = np.arange(len(words))
    ranks = rank[numbers]
    order = np.argsort(ranks, kind="stable")
    starts = np.append(0, np.cumsum(np.bincount(ranks, minlength=len(words))))
    return WordCounts(len(column.values), words, starts, rows[order], counts[order])


def _batches(texts: np.ndarray) -> Iterator[tuple[int, list[str]]]:
    """Runs of texts small enough to stay in the cache, each with its first row."""
    ends = np.cumsum(np.fromiter(map(len, texts), np.int64, len(texts)) + 1)
    firsts = np.flatnonzero(np.diff(ends // BATCH_CHARACTERS, prepend=-1))
    for first, end in pairwise([*firsts.tolist(), len(texts)]):
        yield first, texts[first:end].tolist()


def _split(texts: list[str]) -> tuple[list[str], np.ndarray]:
    """Every word of the texts, in order, and the index of the text that it is in."""
    folded, kind_of = _character_tables()
    joined = (" ".join(texts) + " ").encode("utf-32-le", "surrogatepass")
    codes = np.frombuffer(joined, "<u4")
    kinds = kind_of.take(codes)
    continues = (kinds[:-1] == _LETTER) & (kinds[1:] == _LETTER)
    last_letters = np.flatnonzero((kinds[:-1] != _SEPARATOR) & ~continues)

    # A separator after a word becomes its space. Words that touch need a new one.
    kept = kinds != _SEPARATOR
    touching = kept[last_letters + 1]
    kept[last_letters + 1] = True
    spaced = folded.take(codes)
    if touching.any():
        gaps = last_letters[touching] + 1
        spaced, kept = np.insert(spaced, gaps, ord(" ")), np.insert(kept, gaps, True)
    words = spaced[kept].tobytes().decode("utf-32-le", "surrogatepass").split(" ")[:-1]

    text_ends = np.cumsum([len(text) + 1 for text in texts])
    lengths = np.diff(np.searchsorted(last_letters, text_ends), prepend=0)
    return words, np.repeat(np.arange(len(texts)), lengths)


@cache
def _character_tables() -> tuple[np.ndarray, np.ndarray]:
    """For each code point, its folded form (a space for a separator) and its kind."""
    folded = np.arange(_CODE_POINTS, dtype="<u4")
    folded[list(FOLDS)] = list(FOLDS.values())
    kinds = np.full(_CODE_POINTS, _LETTER, np.uint8)
    for first, last in SOLITARY:
        kinds[first : last + 1] = _SOLITARY
    for first, last in SEPARATORS:
        kinds[first : last + 1] = _SEPARATOR
        folded[first : last + 1] = ord(" ")
    kinds[list(FOLDS)] = kinds[list(FOLDS.values())]  # folding comes before splitting
    return folded, kinds
