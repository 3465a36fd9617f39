"""Names of columns and tables, as each dialect of SQL quotes them."""

import re

from dlc.errors import DlcError

# SQLite reads an unknown "name" as a string, but an unknown `name` is an error.
_QUOTES = {"duckdb": '"', "postgres": '"', "sqlite": "`", "mysql": "`", "spark": "`"}


def quote_name(dialect: str, name: str) -> str:
    mark = _QUOTES[dialect]
    # Spark expands ${x} anywhere, once, and an unknown x to nothing.
    if dialect == "spark":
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
