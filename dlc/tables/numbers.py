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
from dlc.tables.cells import as_texts, encode, matching, take, to_numpy
from dlc.tables.gaps import is_gap
from dlc.tables.notation import CURRENCIES, POINT_OR_THOUSANDS, Written, read_number
from dlc.tables.origin import Field, Source


@dataclass
class Numbers:
    values: np.ndarray  # NaN for a gap, and for an odd cell
    marks: list[str] = field(default_factory=list)  # the gap marks that were met
    odd: dict[str, int] = field(default_factory=dict)  # not numbers, with their counts
    unit: str = ""  # written beside the numbers
    local: str | None = None  # a number that generated code could not read
    doubt: DlcError | None = None  # to raise, if the column is indeed numbers


def plain_numbers(column: Field) -> np.ndarray | None:
    """The values, if each cell is a plain number that cannot mean anything else."""
    if not _points_are_decimal(column.source):
        return None
    texts = as_texts(column.cells)
    try:
        texts[:32].cast(pa.float64())  # failing on a whole column is slow
        values = to_numpy(texts.cast(pa.float64()))
    except pa.ArrowInvalid:
        return None
    # Arrow also takes "nan" and "inf", which are not plain.
    unusual = len(values) - np.count_nonzero(np.isfinite(values))
    return values if unusual == texts.null_count else None


def _points_are_decimal(source: Source) -> bool:
    decimal = source.options.decimal or source.decimal
    return (
        decimal == "." if decimal else not source.regional and source.delimiter != "\t"
    )


def parse_numbers(column: Field, marks: tuple[str, ...] = ()) -> Numbers:
    """Read text cells as numbers. `marks` are gap marks beyond the usual ones."""
    if (values := plain_numbers(column)) is not None:
        return Numbers(values)
    texts = as_texts(column.cells)
    plain = matching(texts, f"^ *{PLAIN_NUMBER} *$")
    values = np.full(len(texts), np.nan)
    easy = take(texts, np.flatnonzero(plain))
    values[plain] = to_numpy(pc.ascii_trim(easy, " ").cast(pa.float64()))
    points = plain & matching(texts, r"\.")
    if column.source.options.decimal == ",":
        plain, points = plain & ~points, points & False
    elif points.any() and not _points_are_decimal(column.source):
        doubtful = matching(texts, POINT_OR_THOUSANDS)
        if not (points & ~doubtful).any():
            plain, points = plain & ~doubtful, points & False
    result = Numbers(values)
    if not points.any():
        plain = plain | _read_decimal_commas(column.source, texts, result)
    rest = np.flatnonzero(~plain)
    if len(rest):
        others = _Others(column.take(rest), marks, result)
        others.settle_unit(bool(values[plain].any()))
        others.settle_decimal(
            bool(points.any()), bool((abs(values[plain]) >= 100).any())
        )
        values[rest] = others.values()
    return result


def _read_decimal_commas(
    source: Source, texts: pa.Array, result: Numbers
) -> np.ndarray:
    """Convert cells like 12,5 in bulk if nothing speaks against it; say which they were."""
    commas = np.zeros(len(texts), bool)
    if (source.options.decimal or source.decimal) == ",":
        commas = matching(texts, r"^-?[0-9]+,[0-9]+$")
    if not commas.any() or matching(texts, ",.*[.,]").any():
        return commas & False
    found = take(texts, np.flatnonzero(commas))
    pointed = pc.replace_substring(found, ",", ".")
    result.values[commas] = to_numpy(pointed.cast(pa.float64()))
    result.local = found[0].as_py()
    return commas


class _Others:
    """Reads the cells that are not plain, and records in `result` what they were."""

    def __init__(self, column: Field, marks: tuple[str, ...], result: Numbers) -> None:
        self.column, self.result = column, result
        self.coded = encode(column.cells)
        self.counts = dict(zip(self.coded.texts, self.coded.counts().tolist()))
        self.written: dict[str, Written] = {}
        self.decimal = "."
        for text in self.coded.texts:
            if text.strip(" ") in marks or is_gap(
                text, "number", column.source.options
            ):
                result.marks += filter(None, [text.strip(" ")])
            elif number := read_number(text):
                self.written[text] = number
            else:
                result.odd[text] = self.counts[text]

    def _reject(self, texts: list[str]) -> None:
        for text in texts:
            del self.written[text]
            self.result.odd[text] = self.counts[text]

    def settle_unit(self, some_bare: bool) -> None:
        """One unit may stand by every number, or a currency by some; 12k is odd."""
        units = Counter(n.unit for n in self.written.values() if n.unit or n.likeliest)
        unit = max(filter(None, units), key=units.__getitem__, default="")
        if (some_bare or units[""]) and unit not in CURRENCIES:
            unit = ""
        self.result.unit = unit
        self._reject([t for t, n in self.written.items() if n.unit not in ("", unit)])

    def settle_decimal(self, points: bool, hundreds: bool) -> None:
        """`points` and `hundreds` say what the column's plain cells hold."""
        source = self.column.source
        shown = {number.decimal for number in self.written.values()}
        own = "." if points or "." in shown else "," if "," in shown else None
        decimal = source.options.decimal or own or source.decimal
        self.decimal = decimal or "."
        self._reject(
            [t for t, n in self.written.items() if self.decimal not in n.readings]
        )
        for text, number in () if decimal else self.written.items():
            if number.ambiguous and ("," in text or source.regional or hundreds):
                self.result.doubt = self.column.error(
                    self.coded.first_row(text),
                    text,
                    "could have a decimal mark or a thousands separator; name the "
                    "decimal mark, with --decimal . or --decimal ,",
                )
                return

    def values(self) -> np.ndarray:
        read = {text: n.readings[self.decimal] for text, n in self.written.items()}
        for text, value in read.items():
            if not is_plain_number(text.strip(" ")) or float(text) != value:
                self.result.local = text
                break
        return self.coded.spread([read.get(t, np.nan) for t in self.coded.texts], float)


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
