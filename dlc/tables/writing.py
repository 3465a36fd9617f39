"""Writes a source's rows again, with columns added: as CSV, TSV, JSON Lines or Parquet.

An added column usually has one value for each rule, so it is spelled once and looked up.
Lines that a CSV file spelled regularly are copied as they were.
"""

import json
import math
import re
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from typing import IO, Any, Protocol

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from dlc.errors import DlcError
from dlc.rules.values import PLAIN_NUMBER
from dlc.tables import cells
from dlc.tables.cells import TEXT, Cells, as_texts, from_texts, matching, to_arrow
from dlc.tables.formats.streams import COMPRESSIONS, format_suffix
from dlc.tables.origin import Batch, Source

# Signs alone, such as "+" or "--", and plain numbers are not formulas.
_FORMULA = r"^\s*[=+\-@]"
_HARMLESS = rf"^\s*(?:{PLAIN_NUMBER}|[=+\-@]+)\s*$"


@dataclass(frozen=True, eq=False)
class Choices:
    """Columns of equal length. Each output row takes one entry from all of them."""

    columns: Sequence[Cells]
    spelled: dict[str, pa.Array] = field(default_factory=dict)  # by delimiter


Added = Sequence[tuple[Choices, np.ndarray]]  # with the entry that each row takes


class Writer(Protocol):
    def write(self, batch: Batch, added: Added) -> None: ...


@contextmanager
def open_writer(
    stream: IO[bytes], name: str, source: Source, added: Sequence[str]
) -> Iterator[Writer]:
    """A writer for the format that the output's `name` ends in; by default, CSV."""
    suffix = format_suffix(name)
    with ExitStack() as stack:
        if codec := COMPRESSIONS.get(name[name.rfind(".") :].lower()):
            stream = stack.enter_context(codec.open(stream, "wb"))
        if suffix in (".xlsx", ".xls", ".ods", ".arff", ".json", ".zip"):
            raise DlcError(
                f"{name}: dlc does not write {suffix} files; end the name in .csv, "
                ".tsv, .jsonl or .parquet"
            )
        if suffix == ".parquet":
            parquet = _Parquet(stream, source, added)
            stack.callback(parquet.close)
            yield parquet
        elif suffix in (".jsonl", ".ndjson"):
            yield _JsonLines(stream, [*source.names, *added])
        else:
            yield _Delimited(stream, source, added, "\t" if suffix == ".tsv" else ",")


def _scalar(text: str) -> pa.Scalar:
    return from_texts([text])[0]


def _joined(parts: Sequence[Any], between: str = "") -> pa.Array:
    return pc.binary_join_element_wise(*parts, _scalar(between))


def _changed(texts: pa.Array, where: np.ndarray, to: Sequence[Any]) -> pa.Array:
    return pc.if_else(to_arrow(where), _joined(to), texts)


def _defused(texts: pa.Array) -> pa.Array:
    """With an apostrophe before each text that a spreadsheet would run."""
    formulas = matching(texts, _FORMULA)
    if not formulas.any():
        return texts
    return _changed(
        texts, formulas & ~matching(texts, _HARMLESS), [_scalar("'"), texts]
    )


class _Delimited:
    def __init__(
        self, stream: IO[bytes], source: Source, added: Sequence[str], delimiter: str
    ) -> None:
        self.stream, self.source, self.delimiter = stream, source, delimiter
        # Text that was inert in another format must not come alive in this one.
        self.foreign = source.delimiter is None
        names = [
            *self._spell(from_texts(source.header), self.foreign).to_pylist(),
            *self._spell(from_texts(added), True).to_pylist(),
        ]
        stream.write(delimiter.join(names).encode() + b"\n")

    def _spell(self, column: Cells, defuse: bool) -> pa.Array:
        texts = pc.coalesce(as_texts(column), _scalar(""))
        if cells.stored_kind(column) in ("number", "boolean"):
            return texts
        texts = _defused(texts) if defuse else texts
        special = matching(texts, f'["\r\n{re.escape(self.delimiter)}]')
        if not special.any():
            return texts
        quote = _scalar('"')
        escaped = pc.replace_substring(texts, '"', '""')
        return _changed(texts, special, [quote, escaped, quote])

    def _row_texts(self, columns: Sequence[Cells], defuse: bool) -> pa.Array:
        return _joined([self._spell(c, defuse) for c in columns], self.delimiter)

    def _lines(self, batch: Batch) -> pa.Array:
        """Each input row, with a line break before all but the first."""
        if batch.text is not None and self.source.delimiter == self.delimiter:
            ends = np.flatnonzero(np.frombuffer(batch.text, np.uint8) == ord("\n"))
            offsets = pa.py_buffer(np.concatenate([[0], ends]).astype(np.int64))
            buffers = [None, offsets, pa.py_buffer(batch.text)]
            return pa.Array.from_buffers(TEXT, batch.rows, buffers)
        rows = self._row_texts(list(batch.columns.values()), self.foreign)
        return pa.concat_arrays([rows[:1], _joined([_scalar("\n"), rows[1:]])])

    def write(self, batch: Batch, added: Added) -> None:
        parts = [self._lines(batch)]
        for choices, entries in added:
            if self.delimiter not in choices.spelled:
                choices.spelled[self.delimiter] = self._row_texts(choices.columns, True)
            parts.append(cells.take(choices.spelled[self.delimiter], entries))
        _, offsets, data = _joined(parts, self.delimiter).buffers()
        self.stream.write(data[: np.frombuffer(offsets, np.int64)[batch.rows]])
        self.stream.write(b"\n")


def _arrays(batch: Batch, added: Added) -> list[pa.Array]:
    taken = [
        cells.take(c, entries) for choices, entries in added for c in choices.columns
    ]
    return [to_arrow(column) for column in (*batch.columns.values(), *taken)]


def _json_value(value: Any) -> Any:
    """JSON has no spelling for NaN and the infinities."""
    if type(value) is not float or math.isfinite(value):
        return value
    return None if math.isnan(value) else str(value)


class _JsonLines:
    def __init__(self, stream: IO[bytes], names: Sequence[str]) -> None:
        self.stream, self.names = stream, names

    def write(self, batch: Batch, added: Added) -> None:
        for row in zip(*(array.to_pylist() for array in _arrays(batch, added))):
            values = dict(zip(self.names, map(_json_value, row)))
            line = json.dumps(values, ensure_ascii=False, default=str)
            self.stream.write(line.encode() + b"\n")


class _Parquet:
    def __init__(self, stream: IO[bytes], source: Source, added: Sequence[str]) -> None:
        self.stream, self.source = stream, source
        self.names = [*source.names, *added]
        self.file: Any = None

    def _open(self, types: Sequence[pa.DataType]) -> None:
        from pyarrow.parquet import ParquetWriter

        self.file = ParquetWriter(self.stream, pa.schema(zip(self.names, types)))

    def write(self, batch: Batch, added: Added) -> None:
        arrays = _arrays(batch, added)
        if self.file is None:
            self._open([array.type for array in arrays])
        for position, column in enumerate(self.file.schema):
            try:
                arrays[position] = arrays[position].cast(column.type)
            except pa.ArrowException as error:
                raise DlcError(
                    f'{self.source.place(batch.numbers[0])}: column "{column.name}" '
                    "changes type below here, which Parquet cannot hold; write CSV"
                ) from error
        self.file.write_batch(pa.RecordBatch.from_arrays(arrays, self.names))

    def close(self) -> None:
        if self.file is None:
            self._open([TEXT] * len(self.names))
        self.file.close()
