"""The scanner that counts, in one pass over a text, the words that match each pattern.

It folds a word's first bytes into a buffer while it hashes them. At the word's end it
looks up the word, and each of its prefixes that is as long as some prefix pattern. The
form for size, and one with few patterns, compares with every pattern instead.
"""

from dlc.backends.c.syntax import enumeration, initialised, integer_table, string
from dlc.backends.c.unit import Unit
from dlc.rules.ir import Pattern
from dlc.rules.unicode_tables import SEPARATORS, SOLITARY
from dlc.rules.words import fold

_FEW = 4
_MULTIPLIER = 0x9E3779B1
_SEPARATOR, _SOLITARY = 0, 1  # in the table of bytes; a letter is its folded self


def scanner(unit: Unit) -> str:
    p = unit.prefix
    spelled = [pattern for pattern in unit.patterns if pattern.kind != "digits"]
    unit.letters.update(*(pattern.text for pattern in spelled))
    hashed = len(spelled) > _FEW and unit.options.optimize != "size"
    bits = (8 * len(spelled)).bit_length()
    prefixes = [pattern for pattern in spelled if pattern.kind == "prefix"]
    lengths = sorted({len(pattern.text.encode()) for pattern in prefixes})
    ranges = sorted(
        (max(first, 0x80), last, kind)
        for kind, table in ((_SEPARATOR, SEPARATORS), (_SOLITARY, SOLITARY))
        for first, last in table
        if last >= 0x80
    )
    tables = [
        enumeration([*unit.patterns.values(), f"{p.upper()}_PATTERN_COUNT"]),
        integer_table(
            f"{p}_ascii", [_class_of(byte) for byte in range(256 if hashed else 128)]
        ),
        initialised(
            f"static const uint32_t {p}_ranges[][2]",
            (
                f"{{0x{first:X}, 0x{last << 1 | kind:X}}}"
                for first, last, kind in ranges
            ),
        ),
    ]
    if spelled:
        texts = (string(pattern.text) for pattern in spelled)
        tables.append(initialised(f"static const char *const {p}_patterns[]", texts))
    if hashed:
        tables.append(integer_table(f"{p}_slots", _slots(spelled, bits)))
    return unit.render(
        "c_words.j2",
        tables=tables,
        fields=[unit.field(i.name) for i in unit.file.used_inputs if i.kind == "text"],
        spelled=len(spelled),
        whole_words=len(spelled) - len(prefixes),
        prefix_lengths=lengths,
        digit_runs=[(q.digits, name) for q, name in unit.patterns.items() if q.digits],
        longest=max((len(pattern.text.encode()) for pattern in spelled), default=0),
        ranges=len(ranges),
        hashed=hashed,
        bits=bits,
        multiplier=f"0x{_MULTIPLIER:X}u",
        folding=any(not letter.isascii() for letter in unit.letters),
    )


def _class_of(byte: int) -> int:
    for kind, table in ((_SEPARATOR, SEPARATORS), (_SOLITARY, SOLITARY)):
        if any(first <= byte <= last for first, last in table):
            return kind
    return ord(fold(chr(byte))) if byte < 0x80 else _SEPARATOR


def _slots(patterns: list[Pattern], bits: int) -> list[int]:
    """An open-addressed table of pattern numbers, from 1."""
    slots = [0] * 2**bits
    for number, pattern in enumerate(patterns, 1):
        hash = 0
        for byte in pattern.text.encode():
            hash = (hash * 33 + byte) % 2**32
        slot = (hash * _MULTIPLIER % 2**32) >> (32 - bits)
        while slots[slot]:
            slot = (slot + 1) % 2**bits
        slots[slot] = number
    return slots
