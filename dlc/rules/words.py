"""What a word is, and when two spellings differ only by case.

A word is a run of letters, or one solitary character, with its case folded. Only the
frozen tables decide, never an engine's own idea of a boundary or of lower case.
"""

import re
from functools import cache

from dlc.rules.ir import Pattern
from dlc.rules.unicode_tables import CASE_RUNS, SEPARATORS, SOLITARY

FOLDS = {
    code: code + offset
    for first, last, step, offset in CASE_RUNS
    for code in range(first, last + 1, step)
}


def fold(text: str) -> str:
    return text.lower() if text.isascii() else text.translate(FOLDS)


def folds_into(letters: str) -> dict[str, str]:
    """The part of the case table that generated code needs to recognise `letters`."""
    wanted = set(map(ord, letters))
    return {chr(code): chr(small) for code, small in FOLDS.items() if small in wanted}


@cache
def _word() -> re.Pattern[str]:
    solitary, separators = (
        "".join(f"\\U{first:08x}-\\U{last:08x}" for first, last in ranges)
        for ranges in (SOLITARY, SEPARATORS)
    )
    return re.compile(f"[^{solitary}{separators}]+|[{solitary}]")


def split_words(text: str) -> list[str]:
    return _word().findall(fold(text))


def matches(pattern: Pattern, word: str) -> bool:
    if pattern.kind == "word":
        return word == pattern.text
    if pattern.kind == "prefix":
        return word.startswith(pattern.text)
    return re.search(f"[0-9]{{{pattern.digits}}}", word) is not None
