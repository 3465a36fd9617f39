"""Puts a batch of test rows before an engine, under the name ROWS, and runs a query.

A server gets them inside the query, as JSON, so it needs no right to write. The embedded
databases get a temporary table, and Spark a temporary view of a temporary file.
"""

import json
import math
import os
import shutil
import tempfile
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from typing import Any

from dlc.backends.sql.dialects import DIALECTS
from dlc.databases.connection import Database
from dlc.differential.runner import NotRun, RunFailed
from dlc.differential.runners.sql_rows import Batch
from dlc.files import scratch_folder

ROWS = "dlc_rows"
MAX_JSON_BYTES = 3_000_000  # under MySQL's max_allowed_packet, even when escaped

# A column of text gets the server's usual collation, which ignores case.
_MYSQL_TYPES = {
    int: "INT",
    float: "DOUBLE",
    bool: "TINYINT",
    str: "LONGTEXT CHARACTER SET utf8mb4",
}


def stage(database: Database, batch: Batch) -> list[str]:
    """For each part of the batch, what a query must start with to see it as ROWS."""
    with database.reporting("cannot stage the test rows"):
        return list(_STAGERS[database.dialect](database, batch))


def fetch(database: Database, query: str, batch: Batch) -> list[tuple]:
    return [
        row
        for prefix in stage(database, batch)
        for rows in database.rows(prefix + query)
        for row in rows
    ]


def _json_cell(cell: Any) -> Any:
    """Doubles go as text, since JSON has no NaN and some engines round its numbers."""
    if not isinstance(cell, float):
        return cell
    return repr(cell) if math.isfinite(cell) else json.dumps(cell)


def _json_rows(batch: Batch) -> list[tuple]:
    columns = (
        map(_json_cell, cells) if kind is float else cells
        for cells, kind in zip(batch.columns, batch.types.values())
    )
    return list(zip(*columns))


def _json_arrays(rows: Iterable[Sequence[Any]]) -> Iterator[str]:
    lines: list[str] = []
    size = 0
    for row in rows:
        line = json.dumps(row, ensure_ascii=False)
        if lines and size + len(line.encode()) > MAX_JSON_BYTES:
            yield f"[{','.join(lines)}]"
            lines, size = [], 0
        lines.append(line)
        size += len(line.encode())
    yield f"[{','.join(lines)}]"


def _stage_sqlite(database: Database, batch: Batch) -> Iterator[str]:
    names = ", ".join(map(database.quote, batch.types))
    marks = ", ".join("?" * len(batch.types))
    with database.connection as connection:
        connection.execute(f"DROP TABLE IF EXISTS temp.{ROWS}")
        connection.execute(f"CREATE TEMP TABLE {ROWS} ({names})")
        connection.executemany(
            f"INSERT INTO {ROWS} VALUES ({marks})", zip(*batch.columns)
        )
    yield ""


def _stage_duckdb(database: Database, batch: Batch) -> Iterator[str]:
    columns = ", ".join(
        f"CAST(cells[{n}] AS {DIALECTS['duckdb'].types[kind]}) AS {database.quote(name)}"
        for n, (name, kind) in enumerate(batch.types.items(), 1)
    )
    # A literal, since a bound parameter makes the driver import pandas.
    rows = json.dumps(_json_rows(batch)).replace("'", "''")
    database.connection.execute(
        f"CREATE OR REPLACE TEMP TABLE {ROWS} AS SELECT {columns} FROM "
        f"(SELECT unnest(from_json('{rows}', '[[\"VARCHAR\"]]')) AS cells)"
    )
    yield ""


def _stage_postgres(database: Database, batch: Batch) -> Iterator[str]:
    from psycopg.sql import Literal

    columns = ", ".join(
        f"(cells ->> {n})::{DIALECTS['postgres'].types[kind]} AS {database.quote(name)}"
        for n, (name, kind) in enumerate(batch.types.items())
    )
    for rows in _json_arrays(_json_rows(batch)):
        yield (
            f"WITH {ROWS} AS MATERIALIZED (SELECT {columns} FROM jsonb_array_elements("
            f"{Literal(rows).as_string(database.connection)}) AS cells)\n"
        )


def _stage_mysql(database: Database, batch: Batch) -> Iterator[str]:
    def cell(value: Any) -> Any:
        if isinstance(value, bool):
            return int(value)
        return _json_cell(value) if value == value else None  # MySQL has no NaN

    columns = ", ".join(
        f"{database.quote(name)} {_MYSQL_TYPES[kind]} PATH '$[{n}]' ERROR ON ERROR"
        for n, (name, kind) in enumerate(batch.types.items())
    )
    for rows in _json_arrays([*map(cell, row)] for row in zip(*batch.columns)):
        # The LIMIT makes the server store the rows, as it would a table's.
        yield (
            f"WITH {ROWS} AS (SELECT * FROM JSON_TABLE({database.connection.escape(rows)}, "
            f"'$[*]' COLUMNS ({columns})) AS cells LIMIT {len(batch.columns[0])})\n"
        )


_STAGERS = {
    "sqlite": _stage_sqlite,
    "duckdb": _stage_duckdb,
    "postgres": _stage_postgres,
    "mysql": _stage_mysql,
}


@cache
def spark_session() -> Any:
    """The program's own session, or else a small local one that listens on loopback."""
    try:
        from pyspark.logger import PySparkLogger
        from pyspark.sql import SparkSession
    except ImportError:
        raise NotRun("pyspark is not installed; install dlc's spark extra") from None
    if active := SparkSession.getActiveSession():
        return active
    if not (shutil.which("java") or os.environ.get("JAVA_HOME")):
        raise NotRun("Spark needs Java, which is not installed")
    PySparkLogger.getLogger("SQLQueryContextLogger").disabled = True  # we report errors
    os.environ.setdefault("SPARK_LOCAL_IP", "127.0.0.1")
    settings = {
        "spark.master": "local[1]",
        "spark.driver.host": "127.0.0.1",
        "spark.driver.bindAddress": "127.0.0.1",
        "spark.driver.extraJavaOptions": "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC",
        "spark.ui.enabled": "false",
        "spark.ui.showConsoleProgress": "false",
        "spark.log.level": "OFF",
        "spark.sql.shuffle.partitions": "1",
        "spark.sql.warehouse.dir": os.path.join(tempfile.gettempdir(), "dlc-spark"),
    }
    try:
        return SparkSession.builder.config(map=dict(settings)).getOrCreate()
    except RuntimeError as error:
        raise NotRun(f"Spark did not start: {error}") from None


def fetch_from_spark(query: str, batch: Batch) -> list[tuple]:
    spark = spark_session()
    from py4j.protocol import Py4JError
    from pyspark.errors import PySparkException

    types = DIALECTS["spark"].types
    schema = ", ".join(f"c{n} {types[t]}" for n, t in enumerate(batch.types.values()))
    rows = zip(*batch.columns)
    lines = (json.dumps({f"c{n}": c for n, c in enumerate(row)}) for row in rows)
    with scratch_folder({"rows.json": "\n".join(lines).encode()}) as folder:
        path = folder / "rows.json"
        try:
            frame = spark.read.schema(schema).json(path.as_uri(), mode="FAILFAST")
            frame.toDF(*batch.types).createOrReplaceTempView(ROWS)
            return [tuple(row) for row in spark.sql(query).collect()]
        except (PySparkException, Py4JError) as error:
            raise RunFailed(f"Spark: {str(error).strip()[:400]}") from None
        finally:
            spark.catalog.dropTempView(ROWS)
