"""Works out a training column's kind and flags from its cells.

Text is tried as numbers, then as booleans, then as prose; what remains is a category.
"""

import re
from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np

from dlc.rules.ir import Comments, Input, Kind
from dlc.rules.values import gap_numbers, is_plain_number
from dlc.rules.words import split_words
from dlc.tables.cells import Coded, encode, matching, stored_kind, stored_numbers
from dlc.tables.conforming import ColumnReader, expects_unit
from dlc.tables.gaps import is_gap
from dlc.tables.notation import CURRENCIES, read_number
from dlc.tables.numbers import Numbers, odd_cell_error, parse_numbers, without_marked
from dlc.tables.origin import Field, shown
from dlc.tables.spellings import find_levels, labels_differ
from dlc.tables.table import Column

_FEW_VALUES = 12  # so many numbers, or fewer, may well be the codes of a category
_ODD_SHARE = 0.1  # up to this share of odd cells is a fault in a number column
_PEEK = 200  # distinct texts that are looked at to tell prose and dates from categories
_MONTH = "(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\\.?"
_TIME = r"\d\d?:\d\d(:\d\d([.,]\d+)?)? ?([ap]m)? ?(z|utc|[+-]\d\d:?(\d\d)?)?"
_DATE = re.compile(
    rf"(\d{{4}}[-/.]\d\d?[-/.]\d\d?|\d\d?[-/.]\d\d?[-/.]\d{{4}}|\d\d?/\d\d?/\d\d"
    rf"|\d\d?\.?[ -]{_MONTH}[ -]\d\d(\d\d)?|{_MONTH} \d\d?,? \d{{4}})([t ,]+{_TIME})?",
    re.IGNORECASE,
)
_has_digit = re.compile(r"\d").search


class Inferred(NamedTuple):
    column: Column
    remark: str = ""  # why it has this kind, where that may surprise
    dates: bool = False


def infer_column(column: Field, kind: Kind | None, labels: np.ndarray) -> Inferred:
    """Type a column, as `kind` if the user chose one."""
    stored, name = stored_kind(column.cells), column.name
    if kind is None and stored in ("number", "boolean"):
        kind = "number" if stored == "number" else "boolean"
    if kind == "number":
        values = stored_numbers(column.cells)
        numbers = parse_numbers(column) if values is None else Numbers(values)
        return _as_numbers(column, numbers)
    if kind == "text" or kind == "boolean" and stored == "boolean":
        return Inferred(ColumnReader(Input(name, kind)).read(column))
    remark = ""
    if kind is None and stored == "text" and _may_be_numbers(column, None):
        if isinstance(found := _try_numbers(column), Inferred):
            return found
        remark = found
    coded = encode(column.cells)
    if (
        kind is None
        and stored == "text"
        and not remark
        and _may_be_numbers(column, coded)
    ):
        if isinstance(found := _try_numbers(column), Inferred):
            return found
        remark = found
    if kind == "boolean" or kind is None and _are_booleans(column, coded):
        options = column.source.options
        marks = {t.strip(" ") for t in coded.texts if is_gap(t, "boolean", options)}
        input = Input(name, "boolean", missing=tuple(sorted(marks - {""})))
        return Inferred(ColumnReader(input).read(column))
    dates = stored == "date" or _are_dates(coded)
    if kind is None and stored == "text" and not dates and _is_prose(coded):
        return Inferred(Column(Input(name, "text"), coded.spread(coded.texts, object)))
    levels = find_levels(column, coded, partial(labels_differ, coded, labels))
    input = Input(name, "category", levels.spelling, levels.marks)
    return Inferred(Column(input, levels.codes, levels.names), remark, dates)


def _may_be_numbers(column: Field, coded: Coded | None) -> bool:
    """A quick look: at the first cell, or once they are known, at the distinct ones."""
    if coded is None:
        return bool(is_plain_number(column.cells[0].as_py() or ""))
    texts = coded.texts[:: 1 + len(coded.texts) // _PEEK]
    figures = [text for text in texts if _has_digit(text)]
    enough = len(texts) // 4 if len(texts) > 40 else 0
    return len(figures) > enough and sum(bool(read_number(t)) for t in figures) > enough


def _try_numbers(column: Field) -> Inferred | str:
    """The column as numbers, or a remark on why it is not."""
    numbers = parse_numbers(column)
    present = numbers.values[~np.isnan(numbers.values)]
    odd, filled = sum(numbers.odd.values()), len(present)
    if not filled:
        return "not numbers"
    whole = bool((present == np.floor(present)).all())
    if whole and not numbers.unit and matching(column.cells, r"^ *0[0-9]+ *$").any():
        return "codes with leading zeros"
    if not odd and (not numbers.unit or numbers.unit in CURRENCIES + "%"):
        return _as_numbers(column, numbers)
    few = len(np.unique(present)) <= _FEW_VALUES
    if not odd and numbers.unit:
        if few and whole:
            return "a few amounts with a unit"
        return _as_numbers(column, numbers)
    rare = odd <= _ODD_SHARE * (odd + filled) or odd <= 2 < filled // 2
    if rare or not few and len(numbers.odd) <= 3:
        way_out = f"; or pass --type '{column.name}=category'"
        raise odd_cell_error(column, numbers, way_out)
    return f"numbers mixed with text such as {shown(next(iter(numbers.odd)))}"


def _as_numbers(column: Field, numbers: Numbers) -> Inferred:
    if numbers.odd:
        raise odd_cell_error(column, numbers)
    if numbers.doubt:
        raise numbers.doubt
    values, marks = numbers.values, set(numbers.marks)
    for mark in filter(is_plain_number, column.source.options.missing):
        if (values == float(mark)).any():
            marks.add(mark)
    input = Input(column.name, "number", missing=tuple(sorted(marks)))
    if marks:
        values = without_marked(values, gap_numbers(input))
    if numbers.unit and not expects_unit(input, numbers.unit):
        input = replace(input, comments=Comments(beside=f" in {numbers.unit}"))
    remark = ""
    if numbers.local:
        remark = (
            f"written like {shown(numbers.local)}; give generated code plain numbers"
        )
    return Inferred(Column(input, values), remark)


def _are_booleans(column: Field, coded: Coded) -> bool:
    truths = 0
    for text in coded.texts:
        if text.strip().lower() in ("true", "false"):
            truths += 1
        elif not is_gap(text, "category", column.source.options):
            return False
    return truths > 0


def _are_dates(coded: Coded) -> bool:
    texts = [text for text in coded.texts[:_PEEK] if _has_digit(text)]
    if 2 * len(texts) < min(len(coded.texts), _PEEK):
        return False
    return sum(bool(_DATE.fullmatch(t.strip())) for t in texts) > 0.9 * len(texts)


def _is_prose(coded: Coded) -> bool:
    """Whether the cells have several words each, and repeat too little to be values."""
    distinct, rows = len(coded.texts), len(coded.codes)
    if distinct <= 50 and (distinct < 6 or 2 * distinct <= rows):
        return False
    texts = coded.texts[:: 1 + distinct // _PEEK]
    # Codes such as 3f2a-77c1-90be split into words too, but hold no space.
    spaced = [t[:400] for t in texts if " " in t.strip() or not t.isascii()]
    words = sum(len(split_words(text)) for text in spaced) / len(texts)
    return words >= (2.5 if 4 * distinct > rows else 4)
