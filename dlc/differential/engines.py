"""The table of engines: for each, the language that it runs and its runner."""

from typing import NamedTuple

from dlc.backends.options import DIALECTS
from dlc.differential.runner import Runner
from dlc.differential.runners import c, python, sql


class Engine(NamedTuple):
    target: str
    runner: Runner
    dialect: str | None = None


ENGINES = {
    "python": Engine("python", python.run),
    "c": Engine("c", c.run),
    **{dialect: Engine("sql", sql.run, dialect) for dialect in DIALECTS},
}

EMBEDDED = ("python", "c", "sqlite", "duckdb")  # these need no server
