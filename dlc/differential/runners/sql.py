"""Runs generated SQL on DuckDB, SQLite, a server or Spark.

A column has one type, so the rows go in two batches. Those whose numbers and booleans
are all typed go in typed columns, and the rest in columns of text, as from a CSV file.
"""

import math
import re
import sqlite3
import sys
from collections.abc import Callable, Iterator, Sequence
from functools import cache, lru_cache, partial
from typing import Any

from dlc.backends.options import EmitOptions
from dlc.backends.sql.dialects import DIALECTS
from dlc.databases import Database, DatabaseError, connect, quote_table
from dlc.differential.runner import Answer, Answers, NotRun, Row, RunFailed
from dlc.differential.runners.staging import ROWS, Batch, fetch, fetch_from_spark
from dlc.errors import DlcError
from dlc.rules.ir import Input, Label, RuleFile, Target
from dlc.rules.values import as_text, is_plain_number

_TYPE_OF = {"number": float, "boolean": bool, "category": str, "text": str}
_EMBEDDED = {"duckdb": "duckdb://", "sqlite": "sqlite://"}


def run(
    code: str,
    file: RuleFile,
    options: EmitOptions,
    rows: Sequence[Row],
    url: str | None = None,
) -> Answers:
    """Runs on the engine that `options.dialect` names. A server needs its `url`."""
    if options.dialect == "spark":
        return _run_batches(fetch_from_spark, code, file, options, rows)
    url = url or _EMBEDDED.get(options.dialect)
    if url is None:
        raise NotRun(f"{DIALECTS[options.dialect].title} need a server; give --db URL")
    with connect(url) as database:
        return run_on(database, code, file, options, rows)


def run_on(
    database: Database,
    code: str,
    file: RuleFile,
    options: EmitOptions,
    rows: Sequence[Row],
) -> Answers:
    """The rows travel with the query or in a temporary table, so nothing lasts."""
    try:
        return _run_batches(partial(fetch, database), code, file, options, rows)
    except DatabaseError as error:
        raise RunFailed(str(error)) from None


def score_table(
    database: Database, table: str, code: str, file: RuleFile, options: EmitOptions
) -> Iterator[tuple[list[Row], Answers]]:
    """Batches of a real table's rows, with the answers that `code` gives on them there."""
    described = database.describe(
        f"SELECT * FROM {database.quote_table(table)} LIMIT 0"
    )
    key = DIALECTS[database.dialect].name_key
    type_codes = {key(column[0]): column[1] for column in described}
    cells = []
    for input in file.used_inputs:
        if key(input.name) not in type_codes:
            raise DlcError(
                f'{database.name}: the table {table} has no column "{input.name}", '
                "which the rules use"
            )
        cells.append(database.exact_cell(input.name, type_codes[key(input.name)]))
    query = _query(code, options, database.quote_table(table), cells)
    names = [input.name for input in file.used_inputs]
    try:
        for batch in database.rows(query):
            rows: list[Row] = [dict(zip(names, result)) for result in batch]
            yield rows, _answers(file, options, batch)
    except DatabaseError as error:
        raise RunFailed(str(error)) from None


def can_hold(dialect: str, file: RuleFile, row: Row) -> bool:
    """Whether the engine can store the row as the interpreter reads it."""
    if dialect in ("duckdb", "spark"):
        return True
    finite_only = dialect == "mysql" or (
        dialect == "postgres" and _needs_text(file, row)
    )
    for input in file.used_inputs:
        cell = row[input.name]
        if isinstance(cell, str):
            if dialect == "postgres" and "\0" in cell:
                return False
            if input.kind == "number" and not _reads_alike(dialect, cell.strip(" ")):
                return False
        elif finite_only and input.kind == "number" and cell in (math.inf, -math.inf):
            return False
    return True


@cache
def _empty_sqlite() -> sqlite3.Connection:
    return sqlite3.connect(":memory:", check_same_thread=False)


@lru_cache(maxsize=1 << 16)
def _reads_alike(dialect: str, text: str) -> bool:
    if not is_plain_number(text):
        return True
    if dialect == "sqlite":  # older versions misread about 1 decimal in 20,000
        read = _empty_sqlite().execute("SELECT CAST(? AS REAL)", [text]).fetchone()
        return read[0] == float(text)
    underflows = float(text) == 0 and re.match(r"[^eE]*[1-9]", text)
    return abs(float(text)) <= sys.float_info.max and not underflows


def _needs_text(file: RuleFile, row: Row) -> bool:
    return any(
        isinstance(row[input.name], str) and input.kind in ("number", "boolean")
        for input in file.used_inputs
    )


def _run_batches(
    execute: Callable[[str, Batch], list[tuple]],
    code: str,
    file: RuleFile,
    options: EmitOptions,
    rows: Sequence[Row],
) -> Answers:
    query = _query(code, options, ROWS, ["t.dlc__row"])
    positions: dict[bool, list[int]] = {}
    for position, row in enumerate(rows):
        # In SQLite a cell has its own type, so one batch holds both sorts.
        in_text = options.dialect != "sqlite" and _needs_text(file, row)
        positions.setdefault(in_text, []).append(position)
    results = []
    for in_text, group in positions.items():
        inputs = file.used_inputs
        types = {i.name: str if in_text else _TYPE_OF[i.kind] for i in inputs}
        cells = [
            (p, *(_cell(i, rows[p][i.name], in_text) for i in inputs)) for p in group
        ]
        results += execute(query, Batch({"dlc__row": int} | types, cells))
    results.sort(key=lambda result: result[0])
    if [result[0] for result in results] != list(range(len(rows))):
        raise RunFailed("the code did not give one answer for each row")
    return _answers(file, options, results)


def _cell(input: Input, cell: Any, in_text: bool) -> Any:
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


def table_of(code: str) -> str | None:
    """The table that generated SQL selects from, as for --table; None for a bare CASE."""
    found = _SOURCE.search(code)
    return found[1] if found else None


def dialect_of_code(code: str) -> str | None:
    found = _HEADER.search(code)
    return found[1] if found and found[1] in DIALECTS else None


def has_probabilities(code: str) -> bool:
    found = _HEADER.search(code)
    return bool(found and found[2])


_HEADER = re.compile(r"-- SQL for [^(\n]*\(--dialect (\w+)( --probabilities)?\)")
_NAME = r'(?:"(?:[^"]|"")*"|`(?:[^`]|``)*`)'
_SOURCE = re.compile(rf"(?m)^FROM ({_NAME}(?:\.{_NAME})*) AS t\b")


def _query(code: str, options: EmitOptions, source: str, first: Sequence[str]) -> str:
    """`code` reading from `source`, with the expressions `first` as its first columns."""
    code = code.rstrip().removesuffix(";")
    leading = "".join(f"{expression}, " for expression in first)
    if options.table is None:
        return f"SELECT {leading}\n{code}\nFROM {source} AS t"
    own = f"\nFROM {quote_table(options.dialect, options.table)} AS t"
    select = re.search(r"(?m)^SELECT ", code)
    if own not in code or not select:
        raise RunFailed(f"the code is not a SELECT from the table {options.table}")
    if DIALECTS[options.dialect].layout == "nested":
        leading = "".join(f"fired{expression[1:]}, " for expression in first)
    code = code[: select.end()] + leading + code[select.end() :]
    return code.replace(own, f"\nFROM {source} AS t")


def _answers(file: RuleFile, options: EmitOptions, results: Sequence[tuple]) -> Answers:
    """Each result ends with the columns that the code adds."""
    widths = [
        1 if options.table is None else 3 + options.probabilities * len(target.labels)
        for target in file.targets
    ]
    start, by_target = -sum(widths), []
    for target, width in zip(file.targets, widths):
        stop = start + width or None
        cells = [tuple(result[start:stop]) for result in results]
        answers = {added: _answer(target, added) for added in set(cells)}
        by_target.append([answers[added] for added in cells])
        start += width
    return list(zip(*by_target))


def _answer(target: Target, added: tuple) -> Answer:
    label: Label | None = added[0]
    if isinstance(target.labels[0], bool) and label in (0, 1):
        label = bool(label)  # SQLite and MySQL have no booleans
    if len(added) == 1:
        return Answer(None, label, None)
    _, own, rule, *shares = added
    if own is None and not any(share is not None for share in shares):
        return Answer(rule, label, None)
    if not shares or label not in target.labels:
        return Answer(rule, label, (own,))
    agrees = shares[target.labels.index(label)] == own
    return Answer(rule, label, tuple(shares) if agrees else (own, *shares))
