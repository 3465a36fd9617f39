"""C literals, comments and layout. Whatever the user wrote stays text."""

import re
from collections.abc import Iterable, Sequence

LINE = 88
INDENT = "    "
LONGEST_STRING = 4000  # C99 promises 4,095 bytes in a literal

# Octal, because a hex escape swallows the digits after it. A ? could start a trigraph.
_ESCAPES = [chr(byte) if 32 <= byte < 127 else f"\\{byte:03o}" for byte in range(256)]
for _special in '"\\':
    _ESCAPES[ord(_special)] = f"\\{_special}"


def string(text: str) -> str:
    escaped = "".join(_ESCAPES[byte] for byte in text.encode())
    return '"' + re.sub(r"(?<=\?)\?", r"\\?", escaped) + '"'


def character(byte: int) -> str:
    return "'\\''" if byte == ord("'") else f"'{_ESCAPES[byte]}'"


def integer(value: int) -> str:
    """The most negative value of a type has no literal of that type."""
    return f"({value + 1} - 1)" if value in (-(2**31), -(2**63)) else str(value)


def comment(text: str) -> str:
    """`text` is one printable line."""
    return "/* " + re.sub(r"(?<=\*)(?=/)|(?<=/)(?=\*)|(?<=\?)(?=\?)", " ", text) + " */"


def smallest_type(values: Iterable[int]) -> tuple[str, int]:
    """The narrowest integer type that holds the values, and its size in bytes."""
    values = [0, *values]
    low, high = min(values), max(values)
    for bits in (8, 16, 32, 64):
        if low >= 0 and high < 2**bits:
            return f"uint{bits}_t", bits // 8
        if low >= -(2 ** (bits - 1)) and high < 2 ** (bits - 1):
            return f"int{bits}_t", bits // 8
    raise OverflowError("no C type holds these integers")


def wrapped(opening: str, pieces: Sequence[str], margin: str) -> str:
    """`pieces` after `opening`, spaced, going on at `margin` when a line is full."""
    lines = [opening + pieces[0]]
    for piece in pieces[1:]:
        if len(lines[-1]) + 1 + len(piece) > LINE:
            lines.append(margin + piece)
        else:
            lines[-1] += f" {piece}"
    return "\n".join(lines)


def initialised(declaration: str, items: Iterable[object]) -> str:
    """`declaration = {items};`, on one line if it fits."""
    texts = list(map(str, items))
    line = f"{declaration} = {{{', '.join(texts)}}};"
    if len(line) <= LINE:
        return line
    body = wrapped(INDENT, [f"{text}," for text in texts], INDENT)
    return f"{declaration} = {{\n{body}\n}};"


def integer_table(name: str, values: Sequence[int]) -> str:
    type, _ = smallest_type(values)
    suffix = "u" if type == "uint64_t" else ""
    items = (integer(value) + suffix for value in values)
    return initialised(f"static const {type} {name}[]", items)


def enumeration(constants: Sequence[str]) -> str:
    line = f"enum {{ {', '.join(constants)} }};"
    if len(line) <= LINE:
        return line
    pieces = [*(f"{constant}," for constant in constants[:-1]), constants[-1]]
    return f"enum {{\n{wrapped(INDENT, pieces, INDENT)}\n}};"
