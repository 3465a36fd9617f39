"""Read-only connections to the databases that a URL can name.

    sqlite:///relative.db    duckdb:////absolute.duckdb
    postgres://user:password@host:5432/name    mysql://user:password@host:3306/name

Each driver is loaded when first needed. Results are streamed, and a driver's error
becomes a DatabaseError whose text never holds the password.
"""

import os
import re
import sqlite3
import struct
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, closing, contextmanager
from pathlib import Path
from typing import Any
from urllib.parse import parse_qsl, unquote, urlsplit

from dlc.errors import DlcError, import_extra

BATCH_ROWS = 10_000
CONNECT_SECONDS = 10

SCHEMES = {
    "sqlite": "sqlite",
    "duckdb": "duckdb",
    "postgres": "postgres",
    "postgresql": "postgres",
    "mysql": "mysql",
    "mariadb": "mysql",
}

# SQLite reads an unknown "name" as a string, but an unknown `name` is an error.
_QUOTES = {"duckdb": '"', "postgres": '"', "sqlite": "`", "mysql": "`", "spark": "`"}
_MYSQL_FLOAT = 4
_MYSQL_OPTIONS = ("unix_socket", "ssl_ca", "ssl_cert", "ssl_key")


class DatabaseError(DlcError):
    """A database could not be reached, or refused a query."""


def quote_name(dialect: str, name: str) -> str:
    mark = _QUOTES[dialect]
    if (
        dialect == "spark"
    ):  # it expands ${x} anywhere, once, and an unknown x to nothing
        name = name.replace("${", "$${dlc}{")
    return mark + name.replace(mark, mark * 2) + mark


def quote_table(dialect: str, table: str) -> str:
    """`schema.table`, quoted part by part. Quotes keep a dot within one part."""
    part = r'"(?:[^"]|"")+"(?=\.|\Z)|`(?:[^`]|``)+`(?=\.|\Z)|[^.]+'
    parts = re.findall(part, table)
    if not parts or ".".join(parts) != table or "\0" in table:
        raise DlcError(f"{table!r} is not a table's name; write TABLE or SCHEMA.TABLE")
    names = (
        p[1:-1].replace(p[0] * 2, p[0]) if re.fullmatch('(?s)(["`]).+\\1', p) else p
        for p in parts
    )
    return ".".join(quote_name(dialect, name) for name in names)


def dialect_of(url: str) -> str:
    scheme, separator, _ = url.partition("://")
    scheme = scheme.lower().partition("+")[0]  # SQLAlchemy adds a driver's name
    if not separator or scheme not in SCHEMES:
        raise DlcError(
            "a database URL starts with sqlite:///, duckdb:///, postgres:// or "
            "mysql://, as in postgres://user@host/name"
        )
    return SCHEMES[scheme]


def shown(url: str) -> str:
    """The URL without its user, password and options."""
    scheme, _, rest = url.partition("://")
    if dialect_of(url) in ("sqlite", "duckdb"):
        return url
    rest = re.sub(r"(?is)[?&]\w*password=.*", "", rest)
    return f"{scheme}://{rest.rpartition('@')[2].partition('?')[0]}"


class Database:
    """An open connection. `connection` is the driver's own."""

    def __init__(self, url: str) -> None:
        self.dialect = dialect_of(url)
        self.name = shown(url)
        self._secrets = _passwords(url)
        with self.reporting("cannot connect", "; check the URL and the database"):
            self.connection = _OPENERS[self.dialect](url.partition("://")[2])

    def quote(self, name: str) -> str:
        return quote_name(self.dialect, name)

    def quote_table(self, table: str) -> str:
        return quote_table(self.dialect, table)

    def columns(self, table: str) -> list[str]:
        query = f"SELECT * FROM {self.quote_table(table)} LIMIT 0"
        return [column[0] for column in self.describe(query)]

    def exact_cell(self, name: str, type_code: object) -> str:
        """A column of the table `t`, in a form that the driver fetches unrounded."""
        column = f"t.{self.quote(name)}"
        if self.dialect == "mysql" and type_code == _MYSQL_FLOAT:  # sent as 6 digits
            return f"CAST({column} AS DOUBLE)"
        return column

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


def connect(url: str) -> AbstractContextManager[Database]:
    return _closing(Database(url))


@contextmanager
def _closing(database: Database) -> Iterator[Database]:
    with closing(database.connection):
        yield database


def _passwords(url: str) -> list[str]:
    """Whatever may be a password, even in a URL that is not properly escaped."""
    found = re.findall(r"(?s)://[^:]*:(.+)@", url)
    found += re.findall(r"(?i)password=([^&]+)", url)
    pieces = [piece for text in found for piece in re.split("[@/?#:]", text)]
    forms = {form for text in found + pieces for form in (text, unquote(text)) if form}
    return sorted(forms, key=len, reverse=True)


def _existing_file(address: str) -> Path | None:
    """The file that an embedded database's URL names; None for one in memory."""
    name = address.removeprefix("/")
    if name in ("", ":memory:"):
        return None
    if not os.path.isfile(name):
        raise DlcError(
            f"{name}: there is no such database file; in a URL, three slashes start "
            "a relative path and four an absolute one"
        )
    return Path(name).resolve()


def _open_sqlite(address: str) -> Any:
    path = _existing_file(address)
    return sqlite3.connect(f"{path.as_uri()}?mode=ro" if path else ":memory:", uri=True)


def _open_duckdb(address: str) -> Any:
    import duckdb

    path = _existing_file(address)
    offline: dict[str, Any] = {
        "autoinstall_known_extensions": False,
        "enable_external_access": False,
    }
    connection = duckdb.connect(path or ":memory:", bool(path), config=offline)
    connection.execute("SET enable_progress_bar = false")
    return connection


def _open_postgres(address: str) -> Any:
    psycopg = import_extra("psycopg", "postgres")
    options = {"connect_timeout": CONNECT_SECONDS, "client_encoding": "utf8"}
    options |= psycopg.conninfo.conninfo_to_dict(f"postgresql://{address}")
    connection = psycopg.connect(**options, autocommit=True)
    connection.execute("SET default_transaction_read_only = on")
    connection.execute("SET jit = off")  # compiling a long CASE can take minutes
    connection.execute("SET extra_float_digits = 3")

    def load_as(type_name: str, read: Callable[[str], Any]) -> None:
        members = {"load": lambda self, data: read(bytes(data).decode())}
        loader = type("Loader", (psycopg.adapt.Loader,), members)
        connection.adapters.register_loader(type_name, loader)

    # Give the values that the server compares: a REAL widened, a CHAR(n) unpadded.
    load_as("float4", lambda text: struct.unpack("f", struct.pack("f", float(text)))[0])
    load_as("bpchar", lambda text: text.rstrip(" "))
    return connection


def _open_mysql(address: str) -> Any:
    pymysql = import_extra("pymysql", "mysql")
    url = urlsplit(f"mysql://{address}")
    options: dict[str, Any] = dict(parse_qsl(url.query))
    if not options.keys() <= set(_MYSQL_OPTIONS):
        raise ValueError(f"the options in a URL are {', '.join(_MYSQL_OPTIONS)}")
    if "ssl_ca" in options:
        options |= {"ssl_verify_cert": True, "ssl_verify_identity": True}
    return pymysql.connect(
        host=url.hostname,
        port=url.port or 3306,
        user=unquote(url.username or "") or None,
        password=unquote(url.password or os.environ.get("MYSQL_PWD", "")).encode(),
        database=unquote(url.path.removeprefix("/")) or None,
        charset="utf8mb4",
        connect_timeout=CONNECT_SECONDS,
        cursorclass=pymysql.cursors.SSCursor,
        init_command="SET SESSION TRANSACTION READ ONLY",
        autocommit=True,
        **options,
    )


_OPENERS = {
    "sqlite": _open_sqlite,
    "duckdb": _open_duckdb,
    "postgres": _open_postgres,
    "mysql": _open_mysql,
}
