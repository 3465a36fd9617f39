"""Test rows as the columns of a table, and the rows that an engine cannot store.

A column has one type, so the rows go in two batches. Those whose numbers and booleans
are all typed go in typed columns, and the rest in columns of text, as from a CSV file.
"""

import json
import math
import re
import sqlite3
import sys
from collections.abc import Iterator, Sequence
from contextlib import closing
from functools import partial
from itertools import compress
from typing import Any, NamedTuple

from dlc.differential.runner import Row, column
from dlc.rules.ir import Input, RuleFile
from dlc.rules.values import as_text, is_plain_number

ROW_NUMBER = "dlc__row"
TYPE_OF = {"number": float, "boolean": bool, "category": str, "text": str}


class Batch(NamedTuple):
    types: dict[str, type]  # for each column
    columns: list[list[Any]]


def typed_batches(dialect: str, file: RuleFile, rows: Sequence[Row]) -> Iterator[Batch]:
    """Each starts with the column ROW_NUMBER, which holds positions in `rows`."""
    # In SQLite a cell has its own type, so one batch holds both sorts.
    texts = set() if dialect == "sqlite" else _needing_text(file, rows)
    typed = [position for position in range(len(rows)) if position not in texts]
    for in_text, positions in ((False, typed), (True, sorted(texts))):
        if positions:
            group, columns = [rows[p] for p in positions], [positions]
            types: dict[str, type] = {ROW_NUMBER: int}
            for input in file.used_inputs:
                types[input.name] = str if in_text else TYPE_OF[input.kind]
                cells = column(group, input.name)
                if set(map(type, cells)) != {str}:
                    cells = list(map(partial(_cell, input, in_text), cells))
                columns.append(cells)
            yield Batch(types, columns)


def _needing_text(file: RuleFile, rows: Sequence[Row]) -> set[int]:
    found: set[int] = set()
    for input in file.used_inputs:
        if input.kind in ("number", "boolean") and len(found) < len(rows):
            cells = enumerate(column(rows, input.name))
            found.update(position for position, cell in cells if isinstance(cell, str))
    return found


def _cell(input: Input, in_text: bool, cell: Any) -> Any:
    if cell is None or isinstance(cell, str):
        return cell
    if in_text and input.kind == "number" and not math.isnan(cell):
        return repr(float(cell)).replace("inf", "1e999")
    if input.kind == "number" and not in_text:
        return float(cell)
    text = as_text(cell)
    if input.kind == "boolean" and not in_text:
        return text in ("true", "1") if text else None
    return text


def unstorable(dialect: str, file: RuleFile, rows: Sequence[Row]) -> set[int]:
    """The positions of the rows that the engine cannot hold as the interpreter reads them."""
    found: set[int] = set()
    for input in () if dialect in ("duckdb", "spark") else file.used_inputs:
        cells = column(rows, input.name)
        texts = [cell for cell in set(cells) if isinstance(cell, str)]
        bad: set[Any] = {t for t in texts if dialect == "postgres" and "\0" in t}
        if input.kind == "number":
            numbers = [text for text in texts if is_plain_number(text.strip(" "))]
            bad.update(compress(numbers, _misread(dialect, numbers)))
            if dialect != "sqlite" and not {math.inf, -math.inf}.isdisjoint(cells):
                # PostgreSQL has infinities, but a column of text has no plain one.
                at_risk = (
                    range(len(rows))
                    if dialect == "mysql"
                    else _needing_text(file, rows)
                )
                found.update(p for p in at_risk if cells[p] in (math.inf, -math.inf))
        if bad:
            found.update(p for p, cell in enumerate(cells) if cell in bad)
    return found


def _misread(dialect: str, texts: list[str]) -> list[bool]:
    """For each plain number, whether the engine reads it as another."""
    if dialect != "sqlite":
        return [
            abs(float(text)) > sys.float_info.max
            or (float(text) == 0 and bool(re.match(r"[^eE]*[1-9]", text)))
            for text in texts
        ]
    # Older versions misread about 1 decimal in 20,000.
    with closing(sqlite3.connect(":memory:")) as database:
        query = "SELECT CAST(trim(value) AS REAL) FROM json_each(?) ORDER BY key"
        read = database.execute(query, [json.dumps(texts)])
        return [number != float(text) for (number,), text in zip(read, texts)]
