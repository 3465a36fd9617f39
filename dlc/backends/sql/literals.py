"""Strings, numbers and comments, spelled so that an engine reads back the same value."""

import math
import re
from collections.abc import Callable, Sequence
from fractions import Fraction
from itertools import groupby

from dlc.rules.printer import format_number

# SQLite refuses a chain of 1,000 operators, and a call with over 127 arguments.
MAX_TERMS = 100


def chunks(terms: Sequence[str]) -> list[Sequence[str]]:
    return [terms[i : i + MAX_TERMS] for i in range(0, len(terms), MAX_TERMS)]


def chain(operator: str, terms: Sequence[str]) -> str:
    """`terms` joined by an associative operator, in brackets if there are many."""
    if len(terms) <= MAX_TERMS:
        return operator.join(terms)
    return chain(operator, [f"({operator.join(chunk)})" for chunk in chunks(terms)])


def comment(text: str) -> str:
    """One printable line. Spark would expand `${`, and join a line that ends in `\\`."""
    return f"-- {text}".replace("${", "$ {").rstrip(" \\")


def quoted(text: str) -> str:
    return "'" + text.replace("'", "''") + "'"


def _pieces(text: str, function: str, is_plain: Callable[[str], bool]) -> list[str]:
    """Plain runs in quotes, and each other character as a call on its code."""
    pieces = []
    for plain, run in groupby(text, is_plain):
        if plain:
            pieces.append(quoted("".join(run)))
        else:
            pieces += (f"{function}({ord(c)})" for c in run)
    return pieces


def duckdb_string(text: str) -> str:
    """Avoids what MySQL or Spark would silently read as something else."""
    if text.isprintable() and "\\" not in text and "${" not in text:
        return quoted(text)
    pieces = _pieces(text, "chr", lambda c: c.isprintable() and c not in "\\$")
    return f"concat({', '.join(pieces)})"


def sqlite_string(text: str) -> str:
    if text.isprintable():
        return quoted(text)
    return f"({chain(' || ', _pieces(text, 'char', str.isprintable))})"


def _escaped(text: str, special: str) -> str:
    return "".join(
        (
            c
            if c.isprintable() and c not in special
            else f"\\u{ord(c):04X}" if ord(c) < 0x10000 else f"\\U{ord(c):08X}"
        )
        for c in text.replace("\\", "\\\\")
    )


def postgres_string(text: str) -> str:
    """An E string means the same whatever `standard_conforming_strings` is."""
    escaped = _escaped(text, "")
    return quoted(text) if escaped == text else "E" + quoted(escaped)


def mysql_string(text: str) -> str:
    """Hex means the same whether or not NO_BACKSLASH_ESCAPES is set."""
    if "\\" in text or not text.isprintable():
        return f"_utf8mb4 X'{text.encode().hex().upper()}'"
    return quoted(text) if text.isascii() else "_utf8mb4" + quoted(text)


def spark_string(text: str) -> str:
    return "'" + _escaped(text, "$" if "${" in text else "").replace("'", "\\'") + "'"


def mysql_regex(pattern: str) -> str:
    """A pattern that stays legible: ~ stands for a backslash until the server runs."""
    if "\\" not in pattern:
        return quoted(pattern)
    disguised = quoted(pattern.replace("\\", "~"))
    return f"REPLACE({disguised}, '~', _utf8mb4 X'5C')"


def double(number: float) -> str:
    """With an exponent, a literal is a DOUBLE and not a DECIMAL."""
    text = format_number(number)
    return text if "e" in text else f"{text}e0"


def _survives_double_rounding(number: float) -> bool:
    """Whether SQLite reads the shortest decimal of `number` back as `number`.

    Older versions scale the digits by a power of ten in long double, and round again.
    That is safe for a short decimal that is not almost midway between two doubles.
    """
    text = repr(abs(number))
    if not 1e-7 <= abs(number) < 1e15 or len(re.sub(r"e.*|^[0.]+|\.", "", text)) > 15:
        return number == 0
    error = abs(Fraction(text) - Fraction(abs(number)))
    return error < 0.495 * math.ulp(math.nextafter(abs(number), 0))


def sqlite_threshold(number: float) -> str:
    """The decimal if that is safe, or else a whole number scaled by powers of two."""
    if _survives_double_rounding(number):
        return repr(number)
    fraction, exponent = math.frexp(number)
    whole, exponent = int(fraction * 2**53), exponent - 53
    steps, rest = divmod(abs(exponent), 62)
    operator = " * " if exponent > 0 else " / "
    terms = [f"CAST({whole} AS REAL)", str(2**rest), *[str(2**62)] * steps]
    return f"({operator.join(terms)} /* {number!r} */)"


def sqlite_probability(number: float) -> str:
    return repr(number) if _survives_double_rounding(number) else f"{number:.16e}"
