"""Rows of Python values, as workbooks, JSON, ARFF and databases give them, in batches."""

import itertools
import re
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import numpy as np

from dlc.rules.values import as_text
from dlc.tables.cells import Cells, from_values
from dlc.tables.notation import POINT_OR_THOUSANDS
from dlc.tables.origin import BATCH_CELLS, Batch, Source

Record = tuple[int, Sequence[Any]]  # a row's number, and a value for each column


def record_batches(
    source: Source, records: Iterable[Record], names: Sequence[str]
) -> Iterator[Batch]:
    position = {name: n for n, name in enumerate(source.names)}
    size = min(20_000, max(256, BATCH_CELLS // max(len(position), 1)))
    records = iter(records)
    while rows := list(itertools.islice(records, size)):
        columns = {
            name: _cells([values[position[name]] for _, values in rows], source)
            for name in names
        }
        yield Batch(columns, np.array([number for number, _ in rows], np.int64))


def _cells(values: list[Any], source: Source) -> Cells:
    local = source.regional or source.options.decimal == ","
    if local and any(isinstance(value, str) for value in values):
        values = [_spelled(v, source) if type(v) is float else v for v in values]
    return from_values(values)


def _spelled(number: float, source: Source) -> str:
    """A stored number among texts, written so that 3.125 is not read as 3,125."""
    text = as_text(number)
    text += "0" if re.match(POINT_OR_THOUSANDS, text) else ""
    return text.replace(".", source.options.decimal or source.decimal or ".")


def texts_of(values: Iterable[Any]) -> list[str]:
    """A row with its typed values blanked: only text shows a decimal mark."""
    return [value if isinstance(value, str) else "" for value in values]
