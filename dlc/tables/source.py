"""Opens whatever holds a table. A file's first bytes, or its suffix, give its format."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from importlib import import_module
from pathlib import Path
from types import ModuleType
from typing import Any

from dlc.errors import DlcError
from dlc.tables.formats.memory import open_memory
from dlc.tables.formats.streams import Stored, format_suffix, stored_file
from dlc.tables.options import ReadOptions
from dlc.tables.origin import Source

__all__ = ["Source", "open_source"]

_WORKBOOK_SIGNATURES = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_JSON_SUFFIXES = (".json", ".jsonl", ".ndjson")


def _format(name: str) -> ModuleType:
    """Each format's libraries are loaded only when a table needs them."""
    return import_module(f"dlc.tables.formats.{name}")


@contextmanager
def open_source(data: Any, options: ReadOptions | None = None) -> Iterator[Source]:
    options = options or ReadOptions()
    if options.db is not None:
        if data is not None:
            raise DlcError("give either a data file or --db with --table, not both")
        with _format("database").open_table(options) as source:
            yield source
    elif data is None:
        raise DlcError("no data was given; name a file, or --db with --table")
    elif not isinstance(data, str | os.PathLike):
        yield open_memory(data, options)
    elif os.path.isdir(data):
        yield _format("parquet").open_parquet(str(data), Path(data), options)
    else:
        with stored_file(os.fspath(data), options.encoding) as stored:
            yield _open_file(stored, options)


def _open_file(stored: Stored, options: ReadOptions) -> Source:
    with stored.bytes() as stream:
        start = stream.read(4)
    suffix = format_suffix(stored.name)
    if start == b"PAR1" and suffix != ".csv" or suffix == ".parquet":
        return _format("parquet").open_parquet(stored.name, stored.path, options)
    if start in _WORKBOOK_SIGNATURES:
        return _format("workbook").open_workbook(stored, options)
    with stored.text() as stream:
        lines = [line.strip().lower() for line in stream.read(16_384).splitlines()]
    opening = next((line for line in lines if line and line[0] != "%"), "")
    if suffix == ".arff" or opening.startswith("@relation"):
        return _format("arff").open_arff(stored, options)
    if suffix in _JSON_SUFFIXES or opening == "[" or opening.startswith(('{"', "[{")):
        return _format("json_rows").open_json(stored, options)
    return _format("delimited").open_delimited(stored, options)
