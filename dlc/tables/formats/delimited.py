"""CSV and its relatives, a block at a time.

Python's `csv` module defines how a block reads, and gives each fault its line. A block
that is regular, with one well-quoted row of the right width on every line, goes to
Arrow's parser instead, which gives the same cells many times faster.
"""

import csv
import io
import itertools
import os
from collections import deque
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import IO

import numpy as np
import pyarrow as pa
import pyarrow.csv

from dlc import progress
from dlc.errors import DlcError
from dlc.phrases import counted
from dlc.tables.cells import from_texts, whole
from dlc.tables.formats.dialect import Dialect, find_dialect
from dlc.tables.formats.layout import (
    HEAD_ROWS,
    Row,
    find_layout,
    is_remark,
    is_totals,
    may_be_totals,
)
from dlc.tables.formats.streams import Stored
from dlc.tables.notation import evident_decimal
from dlc.tables.options import ReadOptions
from dlc.tables.origin import Batch, Source

BLOCK = 4_000_000  # characters
MAX_CELL = 64_000_000
_LAST_LINES = 12


def open_delimited(stored: Stored, options: ReadOptions) -> Source:
    csv.field_size_limit(max(csv.field_size_limit(), MAX_CELL))
    lines: list[str] = []
    with stored.text() as stream:
        lines += itertools.islice(stream, options.header or 0)
        lines += stream.readlines(BLOCK // 4)[: 10 * HEAD_ROWS]
        lines += itertools.islice(stream, max(0, 10 - len(lines)))
    try:
        dialect = find_dialect(lines, options)
        head = dialect.sample(lines)[: HEAD_ROWS + (options.header or 0)]
    except csv.Error as error:
        raise DlcError(f"{stored.name}: this is not a table: {error}") from error
    layout = find_layout(head, options.header, stored.name)
    data = [row for row in head if row.number >= layout.first]
    first = data[0].number if data else len(lines) + 1

    decimal = evident_decimal(row.cells for row in data)
    # Between commas, a quoted "1,2" may be a list, and is no proof for other columns.
    unproven = decimal == dialect.delimiter

    def read(names: Sequence[str]) -> Iterator[Batch]:
        with stored.text() as stream:
            for _ in range(first - 1):
                stream.readline()
            yield from _Blocks(source, dialect, stream, names, first)

    source = Source(
        stored.name,
        layout.header,
        read,
        options,
        unit="line",
        untyped=True,
        positional=options.header == 0,
        delimiter=dialect.delimiter,
        decimal=None if unproven else decimal,
        regional=unproven or dialect.delimiter == ";",
    )
    for number, what in layout.skipped:
        source.leave_out(number, what)
    return source


@dataclass
class _Blocks:
    source: Source
    dialect: Dialect
    stream: IO[str]
    names: Sequence[str]
    line: int  # the number of the next line
    ahead: deque[str] = field(default_factory=deque)  # empty only at the file's end

    def __iter__(self) -> Iterator[Batch]:
        first, file = self.line, self.stream.fileno()
        size = os.fstat(file).st_size
        self.ahead += itertools.islice(self.stream, 1)
        while self.ahead:
            complete = self.line == first
            block = self._next_block()
            batch = self._parse_regular(block) or self._parse(block, complete)
            progress.advance("reading", os.lseek(file, 0, os.SEEK_CUR), size)
            if batch.rows:
                yield batch

    def _next_line(self) -> str:
        self.ahead += itertools.islice(self.stream, 1)
        return self.ahead.popleft() if self.ahead else ""

    def _is_bare(self, line: str) -> bool:
        return not line.strip(self.dialect.delimiter + " \t\r\n")

    def _next_block(self) -> str:
        """Whole lines, leaving enough for the file's last block to judge its end by."""
        parts = [*self.ahead, self.stream.read(BLOCK), self.stream.readline()]
        self.ahead.clear()
        filled = 0
        for line in self.stream:
            self.ahead.append(line)
            filled += not self._is_bare(line)
            if filled == _LAST_LINES:
                return "".join(parts)
        parts += self.ahead
        self.ahead.clear()
        return "".join(parts)

    def _may_end_oddly(self, block: str) -> bool:
        """Whether the last line could be bare delimiters or totals."""
        *above, last = self.dialect.sample(block.rsplit("\n", 21)[-21:-1])
        return not last.filled or may_be_totals(last, above)

    def _parse_regular(self, block: str) -> Batch | None:
        if "\r" in block:
            block = block.replace("\r\n", "\n")
        block += "" if block.endswith("\n") else "\n"
        dialect, names = self.dialect, self.source.names
        if dialect.padded or len(names) == 1 or not dialect.delimiter.isascii():
            return None
        if "\r" in block or not dialect.is_well_quoted(block):
            return None
        if not self.ahead and self._may_end_oddly(block):
            return None
        text, wanted = block.encode(), list(self.names or names[:1])
        try:
            table = pyarrow.csv.read_csv(
                pa.py_buffer(text),
                pyarrow.csv.ReadOptions(
                    column_names=names, block_size=len(text) + 1, use_threads=False
                ),
                pyarrow.csv.ParseOptions(
                    delimiter=dialect.delimiter, quote_char=dialect.quote or False
                ),
                pyarrow.csv.ConvertOptions(
                    check_utf8=False,
                    column_types=dict.fromkeys(wanted, pa.string()),
                    include_columns=wanted,
                ),
            )
        except pa.ArrowInvalid:
            return None
        if table.num_rows != np.count_nonzero(np.frombuffer(text, np.uint8) == 10):
            return None
        numbers = range(self.line, self.line + table.num_rows)
        self.line = numbers.stop
        columns = dict(zip(self.names, map(whole, table.columns)))
        return Batch(columns, numbers, text if dialect.quote == '"' else None)

    def _parse(self, block: str, complete: bool) -> Batch:
        lines = io.StringIO(block, newline="").readlines()
        # A quoted cell may run on past the block, so the reader can draw more lines.
        reader = self.dialect.reader(itertools.chain(lines, iter(self._next_line, "")))
        rows, start = [], self.line
        try:
            while (done := reader.line_num) < len(lines):
                row = Row(start + done, next(reader))
                if not lines[done].isspace() or len(row.cells) > 1:
                    rows += self._fitted(row)
                elif len(self.source.names) == 1:  # how a lone column spells a gap
                    rows.append(Row(row.number, [""]))
        except csv.Error as error:
            raise DlcError(
                f"{self.source.place(start + done)}: a quoted cell is not closed "
                f"properly ({error}); correct it, or if quotes are ordinary "
                "characters in this file, pass --quote none"
            ) from error
        self.line += reader.line_num
        if not self.ahead:
            self._trim_end(rows, lines, start, complete)
        position = {name: n for n, name in enumerate(self.source.names)}
        columns = {
            name: from_texts([row.cells[position[name]] for row in rows])
            for name in self.names
        }
        return Batch(columns, np.array([row.number for row in rows], np.int64))

    def _fitted(self, row: Row) -> list[Row]:
        """The row at the header's width, or nothing if it is a remark."""
        header, cells = self.source.header, row.cells
        if len(cells) == len(header):
            return [row]
        if not any(header[len(cells) :]) and not "".join(cells[len(header) :]).strip():
            padding = [""] * (len(header) - len(cells))
            return [Row(row.number, cells[: len(header)] + padding)]
        if not row.filled:
            return []
        if is_remark(row) and len(cells) == 1:
            self.source.leave_out(row.number, "a remark")
            return []
        raise DlcError(
            f"{self.source.place(row.number)}: this row has "
            f"{counted(len(cells), 'cell')}, but the header has {len(header)}; correct "
            f"the row, quote any cell that holds {self.dialect.delimiter!r}, or see "
            "--delimiter and --header"
        )

    def _trim_end(
        self, rows: list[Row], lines: list[str], start: int, complete: bool
    ) -> None:
        """Drop what a spreadsheet leaves below a table: empty rows, and totals."""
        narrow = 1 < len(self.source.names) <= 4
        while rows:
            last, line = rows[-1], lines[rows[-1].number - start]
            if not last.filled and self._is_bare(line):
                if narrow and (len(rows) == 1 or rows[-2].filled):
                    return  # just one, of few cells, is likely a case that is all gaps
                if not line.isspace():
                    self.source.leave_out(last.number, "an empty row below the table")
            elif is_totals(last, rows[:-1], complete):
                self.source.leave_out(last.number, "a row of totals")
            else:
                return
            rows.pop()
            narrow = False
