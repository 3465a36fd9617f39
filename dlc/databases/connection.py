"""A read-only connection to the database that a URL names.

Results are streamed, and a driver's error becomes a DatabaseError whose text never holds
the password.
"""

from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from typing import Any

from dlc.databases.drivers import OPENERS
from dlc.databases.quoting import quote_name, quote_table
from dlc.databases.urls import dialect_of, passwords, shown
from dlc.errors import DlcError

BATCH_ROWS = 10_000
_MYSQL_FLOAT = 4


class DatabaseError(DlcError):
    """A database could not be reached, or refused a query."""


class Database:
    """An open connection. `connection` is the driver's own."""

    def __init__(self, url: str) -> None:
        self.dialect = dialect_of(url)
        self.name = shown(url)
        self._secrets = passwords(url)
        with self.reporting("cannot connect", "; check the URL and the database"):
            self.connection = OPENERS[self.dialect](url.partition("://")[2])

    def quote(self, name: str) -> str:
        return quote_name(self.dialect, name)

    def quote_table(self, table: str) -> str:
        return quote_table(self.dialect, table)

    def exact_cell(self, name: str, type_code: object) -> str:
        """A column of the table `t`, in a form that the driver fetches unrounded."""
        column = f"t.{self.quote(name)}"
        if self.dialect == "mysql" and type_code == _MYSQL_FLOAT:  # sent as 6 digits
            return f"CAST({column} AS DOUBLE)"
        return column

    def type_codes(self, table: str) -> dict[str, object]:
        """Each column of a table, with the driver's code for its type."""
        query = f"SELECT * FROM {self.quote_table(table)} LIMIT 0"
        return {column[0]: column[1] for column in self.describe(query)}

    def describe(self, query: str) -> list[Sequence[Any]]:
        """The driver's description of each column that `query` gives."""
        with self.reporting("the query failed"), self._cursor() as cursor:
            cursor.execute(query)
            return list(cursor.description)

    def rows(self, query: str, size: int = BATCH_ROWS) -> Iterator[list[tuple]]:
        """The result of `query`, in batches of at most `size` rows."""
        with self.reporting("the query failed"), self._cursor() as cursor:
            cursor.execute(query)
            while batch := cursor.fetchmany(size):
                yield list(batch)

    @contextmanager
    def _cursor(self) -> Iterator[Any]:
        if self.dialect == "duckdb":  # its cursors do not see temporary tables
            yield self.connection
        elif self.dialect == "postgres":  # only a named cursor streams
            with self.connection.transaction(), self.connection.cursor("dlc") as cursor:
                yield cursor
        else:
            with closing(self.connection.cursor()) as cursor:
                yield cursor

    @contextmanager
    def reporting(self, what: str, advice: str = "") -> Iterator[None]:
        """Turn a driver's error into a DatabaseError."""
        try:
            yield
        except DlcError:
            raise
        except Exception as error:  # the drivers' errors share no narrower base
            cause = str(error).strip().partition("\n")[0]
            for secret in self._secrets:
                cause = cause.replace(secret, "***")
            message = f"{self.name}: {what}: {cause[:400]}{advice}"
            raise DatabaseError(message) from None


@contextmanager
def connect(url: str) -> Iterator[Database]:
    database = Database(url)
    with closing(database.connection):
        yield database
