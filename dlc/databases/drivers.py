"""Opens each kind of database for reading only. A driver is loaded when first needed."""

import os
import sqlite3
import struct
from collections.abc import Callable
from pathlib import Path
from typing import Any
from urllib.parse import parse_qsl, unquote, urlsplit

from dlc.errors import DlcError, import_extra

CONNECT_SECONDS = 10

_MYSQL_OPTIONS = ("unix_socket", "ssl_ca", "ssl_cert", "ssl_key")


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


OPENERS = {
    "sqlite": _open_sqlite,
    "duckdb": _open_duckdb,
    "postgres": _open_postgres,
    "mysql": _open_mysql,
}
