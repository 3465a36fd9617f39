"""The URLs that name a database, and how to speak of one without its password.

sqlite:///relative.db    duckdb:////absolute.duckdb
postgres://user:password@host:5432/name    mysql://user:password@host:3306/name
"""

import re
from urllib.parse import unquote

from dlc.errors import DlcError

SCHEMES = {
    "sqlite": "sqlite",
    "duckdb": "duckdb",
    "postgres": "postgres",
    "postgresql": "postgres",
    "mysql": "mysql",
    "mariadb": "mysql",
}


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


def passwords(url: str) -> list[str]:
    """Whatever may be a password, even in a URL that is not properly escaped."""
    found = re.findall(r"(?s)://[^:]*:(.+)@", url)
    found += re.findall(r"(?i)password=([^&]+)", url)
    pieces = [piece for text in found for piece in re.split("[@/?#:]", text)]
    forms = {form for text in found + pieces for form in (text, unquote(text)) if form}
    return sorted(forms, key=len, reverse=True)


def file_of(url: str | None) -> str | None:
    """The file that a URL names, if any: an input, which no output may replace."""
    return (url or "").partition(":///")[2] or None
