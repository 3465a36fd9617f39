"""How a delimited file separates and quotes its cells, judged on its first lines."""

import csv
import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Any

from dlc.tables.cells import from_texts, matching
from dlc.tables.formats.layout import Row
from dlc.tables.options import ReadOptions

_DELIMITERS = ",|;\t"  # of two that fit equally well, the later is taken


@dataclass(frozen=True)
class Dialect:
    delimiter: str
    quote: str
    padded: bool = False  # a space follows each delimiter

    def reader(self, lines: Iterable[str], strict: bool = True) -> Any:
        return csv.reader(
            lines,
            delimiter=self.delimiter,
            quotechar=self.quote or None,
            quoting=csv.QUOTE_MINIMAL if self.quote else csv.QUOTE_NONE,
            skipinitialspace=self.padded,
            strict=strict and not self.padded,
        )

    def sample(self, lines: list[str]) -> list[Row]:
        reader, rows, number = self.reader(lines, strict=False), [], 1
        for cells in reader:
            rows.append(Row(number, cells))
            number = reader.line_num + 1
        return rows

    def is_well_quoted(self, block: str) -> bool:
        if not self.quote or self.quote not in block:
            return True
        q, ends = self.quote, f"\\x{ord(self.delimiter):02x}\\n"
        cell = f"(?:{q}(?:[^{q}\\n]|{q}{q})*{q}|[^{q}{ends}]*)"
        return bool(matching(from_texts([block]), f"\\A(?:{cell}[{ends}])*\\z")[0])


def find_dialect(lines: list[str], options: ReadOptions) -> Dialect:
    """The delimiter that splits the lines most evenly. Blanks Excel's `sep=` line."""
    quote = "" if options.quote == "none" else options.quote

    def fit(delimiter: str) -> tuple[int, int]:
        rows = Dialect(delimiter, quote, padded=True).sample(lines[:60])
        widths = Counter(len(row.cells) for row in rows if row.filled)
        single = widths.pop(1, 0)
        if widths.total() <= single:
            return (0, delimiter == ",")
        return max(widths.values()), widths.total()

    hint = re.fullmatch(r'"?sep=([^"\r\n])"?\s*', lines[0]) if lines else None
    if hint:
        lines[0] = "\n"
    stated = options.delimiter or (hint and hint[1])
    dialect = Dialect(stated or max(reversed(_DELIMITERS), key=fit), quote)
    rows = [row.cells[1:] for row in dialect.sample(lines[:60]) if len(row.filled) > 1]
    padded = sum(all(not c or c[0] == " " for c in cells) for cells in rows)
    return replace(dialect, padded=padded > 0.9 * len(rows) or stated == " ")
