"""Python literals and layout, written so that black would leave them as they are.

Black is not available at run time, so only its stable shapes are used: what fits on a
line; one item a line with a trailing comma; and a bracketed condition with a comment.
"""

import math
from collections.abc import Sequence
from unicodedata import category, east_asian_width

from dlc.rules.ir import Label

LINE = 88
INDENT = "    "


def literal(value: Label | float | None) -> str:
    if isinstance(value, str):
        return _string(value)
    if isinstance(value, float) and math.isinf(value):
        return "1e999" if value > 0 else "-1e999"
    return repr(value).replace("e+", "e")


def _string(text: str) -> str:
    quote = "'" if '"' in text and "'" not in text else '"'
    if not text.isprintable() or "\\" in text:
        text = "".join(repr(c)[1:-1] for c in text)
    return quote + text.replace(quote, r"\x22") + quote


def width(text: str) -> int:
    """The columns that `text` takes on a terminal."""
    if text.isascii():
        return len(text)
    spacing = (c for c in text if not category(c).startswith("M"))
    return sum(2 if east_asian_width(c) in "WF" else 1 for c in spacing)


def fits(line: str) -> bool:
    return width(line) <= LINE


def flat(opening: str, items: Sequence[str], closing: str) -> str:
    lone = len(items) == 1 and opening.strip().split(" ")[-1] == "("
    return f"{opening}{', '.join(items)}{',' if lone else ''}{closing}"


def bracketed(opening: str, items: Sequence[str], closing: str) -> str:
    """A call or a collection. `opening` carries the indentation."""
    line = flat(opening, items, closing)
    if not items or (fits(line) and "\n" not in line):
        return line
    margin = " " * (len(opening) - len(opening.lstrip()))
    inner = (item if "\n" in item else margin + INDENT + item for item in items)
    return "\n".join([opening, *(f"{item}," for item in inner), margin + closing])


def member(key: str, items: Sequence[str]) -> str:
    """`key: (items)`, as an item for a `bracketed` dict at the top level."""
    text = bracketed(f"{INDENT}{key}: (", items, "),").removesuffix(",")
    return text if "\n" in text else text.lstrip()


def branch(
    margin: str, keyword: str, clauses: Sequence[Sequence[str]], remarks: Sequence[str]
) -> list[str]:
    """The head of an `if`, `elif` or `else`, with its comments. Each test fits a line."""
    inner = margin + INDENT
    comments = [f"{inner}# {remark}" for remark in remarks]
    if not clauses:
        return [f"{margin}else:", *comments]
    if len(clauses) == 1:
        joiner, operands = "or", [[test] for test in clauses[0]]
    else:
        joiner, operands = "and", [list(clause) for clause in clauses]
    line = f"{margin}{keyword} {f' {joiner} '.join(map(_either, operands))}:"
    if fits(line):
        return [line, *comments]
    lines = [f"{margin}{keyword} (", *(comments or [f"{inner}# Joined by {joiner}:"])]
    for index, tests in enumerate(operands):
        lines += _operand(inner, f"{joiner} " if index else "", tests)
    return [*lines, f"{margin}):"]


def _either(tests: Sequence[str]) -> str:
    return tests[0] if len(tests) == 1 else f"({' or '.join(tests)})"


def _operand(margin: str, lead: str, tests: Sequence[str]) -> list[str]:
    if fits(line := margin + lead + _either(tests)):
        return [line]
    inner = margin + INDENT
    body = [inner + " or ".join(tests)]
    if not fits(body[0]):
        body = [inner + tests[0], *(f"{inner}or {test}" for test in tests[1:])]
    return [f"{margin}{lead}(", *body, f"{margin})"]
