"""JSON Lines, streamed, or one JSON array of objects, read whole.

A first pass finds every key, since a row may leave out the ones that it has no value
for. The keys of a nested object become columns such as `address.city`.
"""

import itertools
import json
from collections.abc import Iterator, Sequence
from typing import Any

from dlc.errors import DlcError
from dlc.tables.formats.records import record_batches
from dlc.tables.formats.streams import Stored
from dlc.tables.options import ReadOptions
from dlc.tables.origin import MAX_COLUMNS, Batch, Source


def _flat(row: dict[str, Any], prefix: str = "") -> dict[str, Any]:
    if not prefix and dict not in map(type, row.values()):
        return row
    flat: dict[str, Any] = {}
    for key, value in row.items():
        name = prefix + key
        flat |= _flat(value, f"{name}.") if type(value) is dict else {name: value}
    return flat


def _parse(text: str, name: str, line: int) -> list[dict[str, Any]]:
    """The objects in a JSON text that starts on the given line."""
    try:
        value = json.loads(text)
        rows = value if isinstance(value, list) else [value]
        if all(type(row) is dict for row in rows):
            return [_flat(row) for row in rows]
        problem = "a row is not an object"
    except json.JSONDecodeError as error:
        problem, line = f"this is not valid JSON ({error.msg})", line + error.lineno - 1
    except (RecursionError, ValueError):
        problem = "a value is too deep or too long"
    raise DlcError(
        f'{name}:{line}: {problem}; write one object such as {{"age": 4}} on each '
        "line, or one array of them"
    )


def open_json(stored: Stored, options: ReadOptions) -> Source:
    with stored.text() as stream:
        is_array = stream.read(4096).lstrip().startswith("[")

    def rows() -> Iterator[tuple[int, dict[str, Any]]]:
        with stored.text() as stream:
            if is_array:
                yield from enumerate(_parse(stream.read(), stored.name, 1), 1)
                return
            for number, line in enumerate(stream, 1):
                if not line.isspace() and not line.startswith(("//", "```")):
                    objects = _parse(line.rstrip(), stored.name, number)
                    yield from zip(itertools.repeat(number), objects)

    keys: dict[str, Any] = {}
    for _, row in rows():
        if not row.keys() <= keys.keys():
            keys = dict.fromkeys(_merged(list(keys), list(row)))
            if len(keys) > MAX_COLUMNS:
                break

    def read(names: Sequence[str]) -> Iterator[Batch]:
        records = ((number, [*map(row.get, keys)]) for number, row in rows())
        return record_batches(source, records, names)

    unit = "row" if is_array else "line"
    source = Source(stored.name, tuple(keys), read, options, unit=unit)
    return source


def _merged(known: list[str], met: list[str]) -> list[str]:
    """The keys with the new ones added before the last, which is the default label."""
    return [*known[:-1], *(key for key in met if key not in known[-1:]), *known[-1:]]
