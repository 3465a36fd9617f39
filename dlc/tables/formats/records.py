"""Rows of Python values, as workbooks, JSON, ARFF and databases give them, in batches."""

import itertools
import re
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import numpy as np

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
    if source.decimal == "," and any(isinstance(value, str) for value in values):
        # Among texts, the stored number 3.125 must not be read as 3,125.
        values = [
            f"{v}0" if type(v) is float and re.match(POINT_OR_THOUSANDS, str(v)) else v
            for v in values
        ]
    return from_values(values)


def texts_of(values: Iterable[Any]) -> list[str]:
    """A row with its typed values blanked: only text shows a decimal mark."""
    return [value if isinstance(value, str) else "" for value in values]
