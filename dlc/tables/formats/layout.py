"""Finds the table on a page that a person laid out: its header, units and totals.

Each decision rests on the first or last rows alone, so that files still stream.
"""

import math
import re
from collections.abc import Sequence
from typing import NamedTuple

from dlc.errors import DlcError
from dlc.rules.values import is_plain_number
from dlc.tables.gaps import is_usual_gap
from dlc.tables.notation import read_number
from dlc.tables.origin import numbered_names

HEAD_ROWS = 200  # how many rows the header and the decimal mark are judged on
_TOTAL = re.compile(
    r"(grand |sub-?)?totals?|sum|summe|summa|gesamt|totale|totaal|somme|итого|合计|合計"
)
_AVERAGE = re.compile(r"average|avg|mean|median|count|min|max")


class Row(NamedTuple):
    number: int
    cells: list[str]

    @property
    def filled(self) -> list[int]:
        return [n for n, cell in enumerate(self.cells) if cell.strip()]

    def at(self, column: int) -> str:
        return self.cells[column].strip() if column < len(self.cells) else ""


class Layout(NamedTuple):
    header: tuple[str, ...]
    first: int  # rows with a lower number are not data
    skipped: list[tuple[int, str]]  # the number of each row left out, and what it is


def is_remark(row: Row) -> bool:
    return row.at(0).startswith(("#", "//", "```"))


def _is_number(text: str) -> bool:
    return bool(is_plain_number(text) or read_number(text))


def _number_columns(rows: Sequence[Row], width: int) -> list[int]:
    columns = []
    for column in range(width):
        cells = (row.at(column) for row in rows[:20])
        values = [cell for cell in cells if not is_usual_gap(cell, "number")]
        if values and sum(map(_is_number, values)) > 0.8 * len(values):
            columns.append(column)
    return columns


def _recurring(row: Row, below: Sequence[Row]) -> list[int]:
    """The columns in which a row's cell is met again, as data is and a name is not."""
    return [c for c in row.filled if any(r.at(c) == row.at(c) for r in below)]


def _header_position(rows: Sequence[Row]) -> int:
    """The first row, unless it is a title and a fuller row below reads as names."""
    width = max(len(row.filled) for row in rows[len(rows) // 2 :])
    for position, row in enumerate(rows[:30]):
        following = rows[position + 1 : position + 2]
        if is_remark(row) and any(len(r.cells) != len(row.cells) for r in following):
            continue
        unnamed_index = row.filled == list(range(1, width))
        if len(row.filled) >= width or unnamed_index:
            break
    else:
        return 0
    above, below = rows[:position], rows[position + 1 :]
    numeric = _number_columns(below, len(row.cells))
    if any(row.at(c) and not _is_number(row.at(c)) for c in numeric):
        # Names above numbers; but a row of units has names above it in its turn.
        names = position and len(rows[position - 1].filled) >= max(3, width - 1)
        gaps = all(is_usual_gap(row.at(c), "number") for c in numeric)
        if not names and not gaps:
            return position
    titles = 0
    while titles < position and (
        len(above[titles].filled) == 1 or is_remark(above[titles])
    ):
        titles += 1
    sparse = all(2 * len(r.filled) <= width for r in above[titles:])
    fresh = below and not numeric and not _recurring(row, below)
    return position if sparse and fresh else titles


def _looks_like_data(row: Row, below: Sequence[Row]) -> bool:
    numeric = [c for c in _number_columns(below, len(row.cells)) if row.at(c)]
    recurring = set(_recurring(row, below)) - set(numeric)
    if not numeric:
        return len(row.filled) > 1 and len(recurring) == len(row.filled)
    if not all(_is_number(row.at(c)) and row.at(c)[-1].isdigit() for c in numeric):
        return False
    names = [row.at(c) for c in numeric]
    if recurring or not all(name.isascii() and name.isdigit() for name in names):
        return True
    numbers = [int(name) for name in names[:1000] if len(name) < 10]
    return numbers != sorted(set(numbers))  # years, or 0, 1, 2, may well be names


def _is_units(row: Row, below: Sequence[Row]) -> bool:
    numeric = _number_columns(below, len(row.cells))
    units = [row.at(c) for c in numeric if row.at(c)]
    if len(row.cells) < 2 or len(below) < 3 or not units:
        return False
    if any(_is_number(unit) or len(unit) > 20 for unit in units):
        return False
    named = [unit for unit in units if not is_usual_gap(unit, "number")]
    if all(row.at(c) == "-" for c in row.filled if c not in numeric):
        return bool(named) or set(units) == {"-"} and not _recurring(row, below)
    others = set(_recurring(row, below)) - set(numeric)
    return len(named) == len(numeric) > 1 and not others


def find_layout(head: Sequence[Row], header: int | None, name: str) -> Layout:
    """Where the table starts. `header` is the user's word on it, if any."""
    rows = [row for row in head if row.filled]
    if not rows:
        raise DlcError(f"{name}: the table is empty; it needs a header and rows")
    if header == 0:
        return Layout(numbered_names(len(rows[0].cells)), rows[0].number, [])
    numbers = [row.number for row in rows]
    if header is not None and header not in numbers:
        raise DlcError(f"{name}: --header {header} is an empty line; count from 1")
    position = _header_position(rows) if header is None else numbers.index(header)
    names, below = rows[position], rows[position + 1 :]
    if header is None and _looks_like_data(names, below):
        raise DlcError(
            f"{name}:{names.number}: this looks like data, not column names; pass "
            f"--header 0 if there are no names, or --header {names.number} if these "
            "are the names"
        )
    skipped = [(row.number, "above the header") for row in rows[:position]]
    first = names.number + 1
    if below and _is_units(below[0], below[1:]):
        skipped.append((below[0].number, "a row of units"))
        first = below[0].number + 1
    return Layout(tuple(cell.strip() for cell in names.cells), first, skipped)


def _size(row: Row, column: int) -> float:
    number = read_number(row.at(column))
    return number.likeliest if number else 0.0


def _word_and_figures(row: Row) -> tuple[str, list[int]]:
    """A row's one word and its columns of numbers; no columns if it has more words."""
    figures = [c for c in row.filled if _is_number(row.at(c))]
    words = [row.at(c) for c in set(row.filled) - set(figures)]
    return "".join(words).casefold().rstrip(": "), figures * (len(words) <= 1)


def _towers(row: Row, above: Sequence[Row], column: int) -> bool:
    """Whether a number is larger than those just above it, as their sum would be."""
    size = abs(_size(row, column))
    return all(size > abs(_size(other, column)) for other in above[-20:])


def may_be_totals(row: Row, above: Sequence[Row]) -> bool:
    """A quick look that needs only the last few rows, and misses no row of totals."""
    word, figures = _word_and_figures(row)
    if _TOTAL.fullmatch(word) or _AVERAGE.fullmatch(word):
        return bool(figures)
    return bool(figures) and all(_towers(row, above, column) for column in figures)


def is_totals(row: Row, above: Sequence[Row], complete: bool) -> bool:
    """Whether a last row sums up those `above` it, which may be all of them or some."""
    if len(above) < 3 or not may_be_totals(row, above):
        return False
    word, figures = _word_and_figures(row)
    if set(_recurring(row, above[-HEAD_ROWS:])) - set(figures):
        return False
    total = bool(_TOTAL.fullmatch(word))
    blanks = any(not row.at(c) and above[-1].at(c) for c in range(len(row.cells)))
    if total and (blanks or not complete):
        return True
    if _AVERAGE.fullmatch(word):  # also a common rating, so it must lead its row
        return blanks and row.filled[0] not in figures and len(above) >= 10
    sums = (
        math.isclose(_size(row, c), sum(_size(r, c) for r in above), rel_tol=1e-4)
        for c in figures
    )
    if total:
        return any(sums)
    return complete and len(above) >= 10 and (blanks or len(figures) > 1) and all(sums)
