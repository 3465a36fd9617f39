"""Weka's ARFF, dense or sparse. A nominal attribute stays a category, even of digits."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from dlc.errors import DlcError
from dlc.tables.cells import as_texts
from dlc.tables.formats.records import Record, record_batches
from dlc.tables.formats.streams import Stored
from dlc.tables.options import ReadOptions
from dlc.tables.origin import Batch, Source

_QUOTED = r"""'(?:[^'\\]|\\.)*+'|"(?:[^"\\]|\\.)*+\""""
_ATTRIBUTE = re.compile(rf"@attribute\s+({_QUOTED}|[^\s{{]+)\s*(.+)", re.IGNORECASE)
_VALUE = re.compile(rf"""\s*+((?:[0-9]+\s+)?(?:{_QUOTED})|[^,%]*+)\s*+(,|%.*|$)""")
_ESCAPES = {"n": "\n", "r": "\r", "t": "\t"}


class _Attribute(NamedTuple):
    name: str
    nominal: bool
    zero: str  # what a sparse row means by leaving the attribute out


def _unquoted(token: str) -> str | None:
    if not re.fullmatch(_QUOTED, token):
        return None if token == "?" else token
    return re.sub(r"\\(.)", lambda match: _ESCAPES.get(match[1], match[1]), token[1:-1])


def _split(text: str) -> list[str]:
    """The tokens between commas, up to any comment."""
    tokens = []
    for match in _VALUE.finditer(text):
        tokens.append(match[1].strip())
        if match[2] != ",":
            break
    return tokens


def _lines(stored: Stored) -> Iterator[tuple[int, str]]:
    with stored.text() as stream:
        for number, line in enumerate(map(str.strip, stream), 1):
            if line and line[0] != "%":
                yield number, line


def _read_header(stored: Stored) -> tuple[list[_Attribute], int]:
    """The attributes, and the line of `@data`."""
    attributes: list[_Attribute] = []
    for number, line in _lines(stored):
        if line.lower().startswith("@data") and attributes:
            return attributes, number
        match = _ATTRIBUTE.fullmatch(line)
        if match and not match[2].lower().startswith("relational"):
            nominal = match[2].startswith("{")
            zero = (
                _unquoted(_split(match[2][1:].rpartition("}")[0])[0])
                if nominal
                else "0"
            )
            attributes.append(
                _Attribute(_unquoted(match[1]) or "", nominal, zero or "")
            )
        elif not line.lower().startswith("@relation"):
            raise DlcError(
                f"{stored.name}:{number}: expected @attribute with a numeric, nominal, "
                "string or date type, or @data; correct the line"
            )
    raise DlcError(f"{stored.name}: the table is empty; it needs @data and rows")


def _values(line: str, attributes: list[_Attribute]) -> list[str | None] | None:
    if not line.startswith("{"):
        values = [_unquoted(token) for token in _split(line)]
        return values if len(values) == len(attributes) else None
    values = [attribute.zero for attribute in attributes]
    for entry in filter(None, _split(line[1:].rpartition("}")[0])):
        match = re.fullmatch(r"([0-9]{1,9})\s+(.+)", entry)
        if not match or int(match[1]) >= len(values):
            return None
        values[int(match[1])] = _unquoted(match[2])
    return values if "}" in line else None


def open_arff(stored: Stored, options: ReadOptions) -> Source:
    attributes, data_line = _read_header(stored)

    def records() -> Iterator[Record]:
        for number, line in _lines(stored):
            if number > data_line:
                if (values := _values(line, attributes)) is None:
                    raise DlcError(
                        f"{stored.name}:{number}: this row does not fit the "
                        f"{len(attributes)} attributes; correct it, and remove any "
                        "instance weight"
                    )
                yield number, values

    def read(names: Sequence[str]) -> Iterator[Batch]:
        nominal = {name for name, a in zip(source.names, attributes) if a.nominal}
        for batch in record_batches(source, records(), names):
            columns = {
                name: as_texts(cells).dictionary_encode() if name in nominal else cells
                for name, cells in batch.columns.items()
            }
            yield replace(batch, columns=columns)

    header = tuple(attribute.name for attribute in attributes)
    source = Source(
        stored.name, header, read, options, unit="line", untyped=True, decimal="."
    )
    return source
