"""A column of text as numbers.

Arrow converts the plainly written cells in bulk. Each distinct other cell is then read
on its own, as a gap mark, a number in some local notation, or an odd cell. A cell such
as 1,234 takes the decimal mark of its column, else of its file, else it is refused.
"""

from collections import Counter
from dataclasses import dataclass, field

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from dlc.errors import DlcError
from dlc.rules.values import PLAIN_NUMBER, is_plain_number
from dlc.tables.cells import as_texts, encode, is_text, matching, take, to_numpy
from dlc.tables.gaps import is_gap
from dlc.tables.notation import POINT_OR_THOUSANDS, Written, read_number
from dlc.tables.origin import Field


@dataclass
class Numbers:
    values: np.ndarray  # NaN for a gap, and for an odd cell
    marks: list[str] = field(default_factory=list)  # the gap marks that were met
    odd: dict[str, int] = field(default_factory=dict)  # not numbers, with their counts
    unit: str = ""  # written beside the numbers
    local: str | None = None  # a number that generated code could not read
    doubt: DlcError | None = None  # to raise, if the column is indeed numbers


def parse_numbers(column: Field, marks: tuple[str, ...] = ()) -> Numbers:
    """Read text cells as numbers. `marks` are gap marks beyond the usual ones."""
    texts = column.cells if is_text(column.cells) else as_texts(column.cells)
    source = column.source
    decimal = source.options.decimal or source.decimal
    trust_points = decimal == "." or (decimal is None and source.delimiter != ";")
    if trust_points and (values := _all_plain(texts)) is not None:
        return Numbers(values)
    plain = matching(texts, f"^ *{PLAIN_NUMBER} *$")
    if source.options.decimal == ",":
        plain = plain & ~matching(texts, r"\.")
    elif not trust_points or matching(texts, ",").any():
        plain = plain & ~matching(texts, POINT_OR_THOUSANDS)
    result = Numbers(np.full(len(texts), np.nan))
    easy = take(texts, np.flatnonzero(plain))
    result.values[plain] = to_numpy(pc.ascii_trim(easy, " ").cast(pa.float64()))
    rest = np.flatnonzero(~plain)
    if len(rest):
        points = bool(matching(easy, r"\.").any())
        result.values[rest] = _read_others(column.take(rest), marks, points, result)
    return result


def _all_plain(texts: pa.Array) -> np.ndarray | None:
    try:
        values = to_numpy(texts.cast(pa.float64()))
    except pa.ArrowInvalid:
        return None
    # Arrow also takes "nan" and "inf", which are not plain.
    unusual = len(values) - np.count_nonzero(np.isfinite(values))
    return values if unusual == texts.null_count else None


def _read_others(
    column: Field, marks: tuple[str, ...], points: bool, result: Numbers
) -> np.ndarray:
    """Read the cells that are not plain, and record in `result` what they were."""
    coded, source = encode(column.cells), column.source
    counts = dict(zip(coded.texts, coded.counts().tolist()))
    written: dict[str, Written] = {}
    for text in coded.texts:
        if text.strip(" ") in marks or is_gap(text, "number", source.options):
            result.marks += filter(None, [text.strip(" ")])
        elif number := read_number(text):
            written[text] = number
        else:
            result.odd[text] = counts[text]
    units = Counter(number.unit for number in written.values() if number.unit)
    result.unit = max(units, key=units.__getitem__, default="")
    shown = {n.decimal for n in written.values() if n.decimal} | set("." * points)
    decimal = source.options.decimal or (
        "." if "." in shown else "," if shown else source.decimal
    )
    values = {}
    for text, number in written.items():
        guess = decimal or "."
        if guess not in number.readings or number.unit not in ("", result.unit):
            result.odd[text] = counts[text]
            continue
        values[text] = number.readings[guess]
        doubtful = "," in text or source.delimiter == ";"
        if number.ambiguous and doubtful and not decimal and not result.doubt:
            result.doubt = column.error(
                coded.first_row(text),
                text,
                "could have a decimal mark or a thousands separator; name the "
                "decimal mark, with --decimal . or --decimal ,",
            )
        if not is_plain_number(text.strip(" ")) or number.ambiguous and guess == ",":
            result.local = result.local or text
    return coded.spread([values.get(text, np.nan) for text in coded.texts], float)


def odd_cell_error(column: Field, numbers: Numbers, way_out: str = "") -> DlcError:
    text, count = next(iter(numbers.odd)), sum(numbers.odd.values())
    others = f" (nor are {count - 1:,} more cells)" if count > 1 else ""
    return column.error(
        encode(column.cells).first_row(text),
        text,
        f"is not a number like the rest{others}; correct it, or if it marks a gap, "
        f"name it with --missing{way_out}",
    )


def without_marked(values: np.ndarray, marks: tuple[float, ...]) -> np.ndarray:
    """The values with NaN for those that mark a gap, such as -999."""
    return (
        np.where(np.isin(values, np.array(marks)), np.nan, values) if marks else values
    )
