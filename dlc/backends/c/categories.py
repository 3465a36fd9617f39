"""Resolves each category's text to its integer code, once a row.

For speed this takes no branch on the text where it can: a perfect hash of a few bytes
picks the only value that the text could be, and one comparison settles it.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from itertools import product

from dlc.backends.c.conditions import Speller
from dlc.backends.c.syntax import (
    INDENT,
    enumeration,
    initialised,
    integer_table,
    smallest_type,
)
from dlc.backends.c.unit import Unit
from dlc.backends.regions import MISSING
from dlc.rules.ir import Input
from dlc.rules.values import gap_marks

_MOST_HASHED = 48  # values; a longer list is searched by halves
_KEY_BYTES = 4


@dataclass(frozen=True)
class Codes:
    types: str  # the struct and its enums
    encode: str  # the statements that fill it


def codes(unit: Unit, speller: Speller) -> Codes:
    type, _ = smallest_type(len(names) - 1 for names in unit.code_names.values())
    categories = [input for input in unit.file.inputs if input.kind == "category"]
    enums = [
        enumeration([f"{names[2]} = 2", *names[3:]])
        for names in unit.code_names.values()
        if len(names) > 2
    ]
    types = unit.render(
        "c_codes.j2",
        type=type,
        fields=[unit.field(input.name) for input in categories],
        enums=enums,
    )
    statements = (
        f"{INDENT}codes->{unit.field(input.name)} = ({type}){_code(unit, speller, input)};"
        for input in categories
        if input.name in unit.code_names
    )
    return Codes(types, "\n".join(statements))


def _code(unit: Unit, speller: Speller, input: Input) -> str:
    named = unit.regions.codes[input.name]
    if unit.options.optimize == "speed" and input.spelling != "loose" and named:
        return _look_up(
            unit, input, {**dict.fromkeys(gap_marks(input), MISSING), **named}
        )
    place = (
        speller.position(input, list(named))
        if len(named) > 1
        else speller.among(input, list(named))
    )
    return f"({speller.known(input)} ? 1 + {place} : 0)"


def _look_up(unit: Unit, input: Input, code_of: Mapping[str, int]) -> str:
    """Defines a function from text to code, and returns its call."""
    name = f"{unit.prefix}_code_of_{unit.field(input.name)}"
    values = sorted(code_of, key=str.encode)
    texts = [value.encode() for value in values]
    longest = max(map(len, texts))
    tables = [integer_table("codes", [code_of[value] for value in values])]
    # A text that fits the key, with its final NUL, is compared as that one integer.
    whole = longest < _KEY_BYTES
    sizes = [longest + 1] if whole else range(1, _KEY_BYTES + 1)
    keys: list[tuple[int, Callable[[bytes], int]]] = [(n, _start(n)) for n in sizes]
    hashing = None
    for size, key in [*keys, (0, _outline)] if len(values) <= _MOST_HASHED else []:
        if hashing := _perfect_hash(list(map(key, texts))):
            tables.append(integer_table("slots", hashing.slots))
            break
    if whole and hashing:
        tables.append(integer_table("keys", list(map(key, texts))))
    else:
        unit.helpers.add("string.h")
        declaration = "static const char *const values[]"
        tables.append(initialised(declaration, map(unit.string, values)))
    unit.definitions.append(
        unit.render(
            "c_look_up.j2",
            name=name,
            tables=tables,
            hashing=hashing,
            key_bytes=size if hashing else 0,
            whole=whole,
            count=len(values),
        )
    )
    return f"{name}(x->{unit.field(input.name)})"


def _start(size: int) -> Callable[[bytes], int]:
    return lambda text: int.from_bytes(text[:size], "little")


def _outline(text: bytes) -> int:
    """The length and the first, middle and last bytes."""
    ended = text + b"\0"
    picked = (len(text) % 256, ended[0], ended[len(text) // 2], ended[len(text) - 1])
    return int.from_bytes(bytes(picked), "little")


@dataclass(frozen=True)
class _Hashing:
    multiplier: int
    shift: int
    slots: list[int]  # the index of the key that lands in each


def _perfect_hash(keys: Sequence[int]) -> _Hashing | None:
    if len(set(keys)) < len(keys):
        return None
    for bits, attempt in product(range(len(keys).bit_length(), 11), range(1, 100)):
        multiplier = pow(0x9E3779B1, attempt, 2**32)
        taken = {
            (key * multiplier % 2**32) >> (32 - bits): i for i, key in enumerate(keys)
        }
        if len(taken) == len(keys):
            return _Hashing(
                multiplier, 32 - bits, [taken.get(s, 0) for s in range(2**bits)]
            )
    return None
