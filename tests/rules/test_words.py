"""What a word is. The tables are frozen with the format."""

import hashlib

import pytest

from dlc.rules.ir import Pattern
from dlc.rules.unicode_tables import SEPARATORS, SOLITARY
from dlc.rules.words import FOLDS, fold, folds_into, matches, split_words


@pytest.mark.parametrize(
    "text, words",
    [
        ("", ""),
        ("Café CAFÉ “café”", "café café café"),
        ("don't re-send_it", "don t re send it"),
        ("a\0b\tc\xa0d\u200be\ufefff", "a b c d e f"),
        ("Win £100!!", "win £ 100 ! !"),
        ("3.14 x86", "3 14 x86"),
        ("请退款ok。", "请 退 款 ok"),
        ("ไทย", "ไ ท ย"),
        ("good👍🏽job ❤\ufe0f", "good 👍 🏽 job ❤"),
        ("ΟΔΟΣ οδος", "οδοσ οδοσ"),
        ("ВОЗВРАТ, Straße STRAẞE", "возврат straße straße"),
        ("\u0130 \u0131 \u212a", "\u0130 \u0131 \u212a"),
        ("नमस्ते।مرحبا،한국어", "नमस्ते مرحبا 한국어"),
    ],
)
def test_splitting(text, words):
    assert split_words(text) == words.split()


@pytest.mark.parametrize(
    "pattern, matching, others",
    [
        (Pattern("word", "pay"), ["pay"], ["pays", "repay"]),
        (Pattern("prefix", "pay"), ["pay", "pays"], ["pa", "repay"]),
        (Pattern("digits", digits=3), ["123", "a1234b"], ["12", "12a3", "١٢٣"]),
    ],
)
def test_patterns(pattern, matching, others):
    assert [w for w in matching + others if matches(pattern, w)] == matching


def test_folding_twice_changes_nothing_more():
    assert not FOLDS.keys() & FOLDS.values()


def test_the_ascii_shortcut_folds_as_the_table_does():
    every = "".join(map(chr, range(128)))
    assert fold(every) == every.translate(FOLDS)


def test_no_character_is_in_two_classes():
    bounds = [code for span in sorted(SEPARATORS + SOLITARY) for code in span]
    assert bounds == sorted(bounds)
    assert all(last < first for last, first in zip(bounds[1::2], bounds[2::2]))


def test_folding_never_moves_a_boundary():
    """Generated code may therefore split first and fold afterwards."""

    def classes(code):
        return [any(a <= code <= b for a, b in t) for t in (SEPARATORS, SOLITARY)]

    assert list(map(classes, FOLDS)) == list(map(classes, FOLDS.values()))


def test_generated_code_is_given_every_capital_of_its_letters():
    assert folds_into("σé1") == {"Σ": "σ", "ς": "σ", "É": "é"}


def test_the_tables_are_those_of_format_1():
    """A change here changes the answers of stored files: it needs a new version."""
    tables = repr((SEPARATORS, SOLITARY, sorted(FOLDS.items())))
    assert hashlib.sha256(tables.encode()).hexdigest()[:16] == "a381ab75768a67cd"
