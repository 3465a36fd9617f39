"""The fast splitter must find exactly the words of the definition."""

import gc
import weakref
from collections import Counter

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from dlc.rules.ir import Pattern
from dlc.rules.words import matches, split_words
from dlc.scoring.word_counts import BATCH_CHARACTERS, count_matches, word_counts
from tests.texts import text_column

TRICKY = "aAbB12 \n\0!£éÉİıKßẞΣς中文ก“”\u1680\xa0\ud800\udc00😀\U0010ffff"
TEXTS = st.lists(st.text(st.sampled_from(TRICKY), max_size=12), max_size=8)


def bags(texts):
    matrix = word_counts(text_column(texts))
    found = [Counter() for _ in texts]
    words = np.repeat(np.array(matrix.words, object), np.diff(matrix.starts))
    for word, row, count in zip(words, matrix.rows, matrix.counts):
        assert word not in found[row]
        found[row][word] = count
    return found


@given(TEXTS)
def test_words_equal_the_definition(texts):
    assert bags(texts) == [Counter(split_words(text)) for text in texts]


def test_every_character_is_folded_and_classed_as_defined():
    codes = [*range(0x20100), *range(0x3FF00, 0x40100), *range(0xDFF00, 0xE1100)]
    text = "".join(f"a{chr(code)}a " for code in codes)
    assert bags([text]) == [Counter(split_words(text))]


def test_rows_stay_in_place_across_batches():
    texts = ["", "x " * BATCH_CHARACTERS, "", "y", *["x y z" * 999] * 120, ""]
    assert bags(texts) == [Counter(split_words(text)) for text in texts]


@pytest.mark.parametrize(
    "pattern",
    [
        *(Pattern("word", word) for word in ("a", "é", "中", "absent", "\U0010ffff")),
        *(Pattern("prefix", word) for word in ("a", "ab", "1", "!", "\U0010ffff")),
        *(Pattern("digits", digits=digits) for digits in (1, 2)),
    ],
)
@given(texts=TEXTS)
def test_matches_are_counted_as_defined(pattern, texts):
    expected = [sum(matches(pattern, w) for w in split_words(text)) for text in texts]
    assert count_matches(text_column(texts), pattern).tolist() == expected


def test_a_column_is_split_once_and_forgotten_with_it():
    column = text_column(["one two"])
    matrix = weakref.ref(word_counts(column))
    assert word_counts(column) is matrix()
    del column
    gc.collect()
    assert matrix() is None
