"""How a raw cell becomes the value that tests see. A gap becomes None."""

import math
import re
from collections.abc import Iterable
from typing import Any

from dlc.errors import DlcError
from dlc.rules.ir import Input, Label
from dlc.rules.words import fold

Value = float | str | bool | None

# The plain spellings. Either may have spaces around it, and booleans have any case.
PLAIN_NUMBER = r"[+-]?(?:[0-9]+(?:\.[0-9]*)?|\.[0-9]+)(?:[eE][+-]?[0-9]+)?"
PLAIN_BOOLEANS = {"true": True, "false": False, "1": True, "0": False}

is_plain_number = re.compile(PLAIN_NUMBER).fullmatch


def loosen(text: str) -> str:
    """The form in which a `loose` category is compared."""
    return fold(text.strip(" "))


def compared_form(input: Input, text: str) -> str:
    """`text` as it is compared with the input's named values and gap marks."""
    if input.kind in ("number", "boolean"):
        return text.strip(" ")
    return loosen(text) if input.spelling == "loose" else text


def gap_marks(input: Input) -> tuple[str, ...]:
    """The compared forms that mean "missing"; the first is the empty string."""
    if not input.missing:
        return ("",)
    marks = (compared_form(input, mark) for mark in ("", *input.missing))
    return tuple(dict.fromkeys(marks))


def gap_numbers(input: Input) -> tuple[float, ...]:
    """The values that mean "missing" in a number input, as in `missing "-999"`."""
    return tuple(float(mark) for mark in gap_marks(input) if is_plain_number(mark))


def named_values(input: Input, values: Iterable[str]) -> tuple[str, ...]:
    """A category test's values in compared form, without those that mark a gap."""
    marks = gap_marks(input)
    forms = (compared_form(input, value) for value in values)
    return tuple(dict.fromkeys(form for form in forms if form not in marks))


def as_text(cell: Any) -> str:
    """A typed cell as a category: 1.0 is "1", True is "true", a gap is empty."""
    if isinstance(cell, str):
        return cell
    if cell is None or cell != cell:
        return ""
    if str(cell) in ("True", "False"):  # numpy's booleans are not `bool`
        return str(cell).lower()
    try:
        return str(int(cell)) if cell == int(cell) else str(cell)
    except (TypeError, ValueError, OverflowError):
        return str(cell)


def read_value(input: Input, cell: Any) -> Value:
    if input.kind == "text":
        return as_text(cell)
    if input.kind == "number" and not isinstance(cell, str):
        return _unless_gap(input, math.nan if cell is None else float(cell))
    text = compared_form(input, as_text(cell))
    if text in gap_marks(input):
        return None
    if input.kind == "category":
        return text
    if input.kind == "number" and is_plain_number(text):
        return _unless_gap(input, float(text))
    if input.kind == "boolean" and fold(text) in PLAIN_BOOLEANS:
        return PLAIN_BOOLEANS[fold(text)]
    raise DlcError(
        f'input "{input.name}": {cell!r} is not a {input.kind}; correct it, or if it '
        'marks a gap, add it after "missing" on the input\'s line'
    )


def _unless_gap(input: Input, number: float) -> float | None:
    marked = input.missing and number in gap_numbers(input)
    return None if marked or math.isnan(number) else number


def as_label(value: Any) -> Label:
    """Another library's class as a rule file holds it."""
    if isinstance(value, float) and value.is_integer():
        return int(value)
    return value if isinstance(value, Label) else str(value)
