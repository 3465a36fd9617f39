"""How people write one number: 1,234.5, 1.234,5, (12), $5, 39.1 mm."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from dlc.rules.values import is_plain_number

CURRENCIES = "$€£¥₹₩₽₺₪฿"
POINT_OR_THOUSANDS = r"^ *[+-]?[1-9][0-9]{0,2}\.[0-9]{3} *$"
_WRITTEN = re.compile(
    rf"(?P<sign>[+-]?)(?P<before>[{CURRENCIES}]?) ?(?P<inner>-?)"
    r"(?P<digits>[.,]?[0-9](?:[0-9.,' ]*[0-9])?\.?)(?P<power>[eE][+-]?[0-9]+)?"
    rf"(?P<minus>-?) ?(?P<after>[{CURRENCIES}%]|°?[^\W\d_]{{1,8}}(?:/[^\W\d_]+)?[23]?|°)?"
)
_INFINITY = re.compile(r"[+-]?inf(inity)?", re.IGNORECASE | re.ASCII)
_PLAINER = str.maketrans("\u2212\u2013\u2019", "--'")


def _digits_pattern(point: str, thousands: str) -> re.Pattern[str]:
    grouped = rf"[1-9][0-9]{{0,2}}(?:[{thousands}' ][0-9]{{3}})+"
    lakhs = r"|[1-9][0-9]?(?:,[0-9]{2})+,[0-9]{3}" if thousands == "," else ""
    return re.compile(rf"(?:[0-9]*|{grouped}{lakhs})(?:[{point}][0-9]*)?")


_DIGITS = {".": _digits_pattern(".", ","), ",": _digits_pattern(",", ".")}


class Written(NamedTuple):
    readings: dict[str, float]  # the value under each decimal mark that makes sense
    unit: str

    @property
    def likeliest(self) -> float:
        return next(iter(self.readings.values()))

    @property
    def ambiguous(self) -> bool:
        return len(set(self.readings.values())) > 1

    @property
    def decimal(self) -> str | None:
        """The decimal mark, if only one makes sense."""
        return next(iter(self.readings)) if len(self.readings) == 1 else None


def read_number(text: str) -> Written | None:
    if len(text) > 400:
        return None
    if not text.isascii():
        text = unicodedata.normalize("NFKC", text).translate(_PLAINER)
    text = text.strip()
    if text.startswith("(") and text.endswith(")"):
        text = "-" + text[1:-1]
    if _INFINITY.fullmatch(text):
        return Written(dict.fromkeys(_DIGITS, float(text)), "")
    match = _WRITTEN.fullmatch(text)
    if not match or len(sign := match["sign"] + match["inner"] + match["minus"]) > 1:
        return None
    readings = {}
    for point, pattern in _DIGITS.items():
        if pattern.fullmatch(match["digits"]):
            digits = re.sub(f"[^0-9{point}]", "", match["digits"]).replace(",", ".")
            readings[point] = float(sign + digits + (match["power"] or ""))
    unit = match["before"] + (match["after"] or "")
    return Written(readings, unit) if readings else None


def evident_decimal(rows: Iterable[Sequence[str]]) -> str | None:
    """The decimal mark of a table's number columns, if they show one and agree."""
    columns = defaultdict(list)
    for row in rows:
        for column, cell in enumerate(row):
            if "," in cell or "." in cell:
                columns[column].append(cell)
    marks: set[str | None] = set()
    for cells in columns.values():
        if "." in marks and all(map(is_plain_number, cells[:40])):
            continue  # these could only show the same again
        numbers = [read_number(cell) for cell in cells[:40]]
        if numbers.count(None) <= len(numbers) // 10:
            marks.update(number.decimal for number in numbers if number)
    marks.discard(None)
    return marks.pop() if len(marks) == 1 else None
