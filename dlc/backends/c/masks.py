"""The form for speed: table look-ups in place of branches that a processor mispredicts.

Each input gives a digit (digits.py). A few digits make the index of a table, whose entry
has a bit for each rule that those inputs do not rule out. The entries are ANDed, and the
lowest bit left is the rule that fires. Where one table covers every input, it holds the
answer itself. In a batch, the numbers of a block of rows are copied into columns, so that
the compiler counts their comparisons with vector instructions.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import reduce
from math import prod
from operator import or_

from dlc.backends.c.conditions import Speller
from dlc.backends.c.digits import Digit, digit
from dlc.backends.c.syntax import initialised, integer_table
from dlc.backends.c.unit import Unit
from dlc.backends.regions import set_bits
from dlc.rules.ir import Clause, Target

_WHOLE_TABLE = 4096  # entries, where one table answers
_GROUP_TABLE = 2048  # bytes, in each of several
_MOST_RULES = 2048
_MOST_WORDS = 200_000  # in all tables
_DE_BRUIJN = {32: 0x077CB531, 64: 0x03F79D71B4CB0A89}


@dataclass(frozen=True)
class Group:
    """Inputs whose digits, each times its stride, add up to one index."""

    digits: Sequence[Digit]

    @property
    def strided(self) -> list[tuple[Digit, int]]:
        sizes = [len(digit.regions) for digit in self.digits]
        return [(digit, prod(sizes[:i])) for i, digit in enumerate(self.digits)]

    @property
    def columns(self) -> list[tuple[Digit, int]]:
        return [(digit, stride) for digit, stride in self.strided if digit.terms]

    def index(self, in_block: bool = False) -> list[str]:
        """The summands for the row `x`; in a block, those that no column supplies."""
        return [
            f"(size_t)({digit.scalar})" + (f" * {stride}" if stride > 1 else "")
            for digit, stride in self.strided
            if not (in_block and digit.terms)
        ]


def masks(unit: Unit, speller: Speller) -> str | None:
    """The statements that decide a row, or None where a chain suits the list better."""
    file, (target, *_) = unit.file, unit.file.targets
    if file.multilabel or unit.patterns or not 1 < len(target.rules) <= _MOST_RULES:
        return None
    bits = 32 if len(target.rules) <= 32 else 64
    words = -(-len(target.rules) // bits)
    if sum(unit.regions.count(i.name) for i in file.used_inputs) * words > _MOST_WORDS:
        return None
    alive, mixed = _alive(unit, target)
    digits = [
        digit(unit, speller, file.input_named[n], rules) for n, rules in alive.items()
    ]
    digits.sort(key=lambda digit: (not digit.terms, -len(digit.regions)))
    whole = not mixed and prod(len(digit.regions) for digit in digits) <= _WHOLE_TABLE
    groups = _grouped(
        digits, _WHOLE_TABLE if whole else _GROUP_TABLE * 8 // bits // words
    )
    entries = [_entries(group, alive) for group in groups]
    if whole:
        tables, positions = [], [next(set_bits(entry)) for entry in entries[0]]
    else:
        tables = [_table(unit, g, rows, bits, words) for g, rows in enumerate(entries)]
        positions = _by_lowest_bit(len(target.rules), bits, words)
    numbers = [number for number, _ in target.numbered()]
    outcomes = [-1 if rule.outcome is None else rule.outcome for rule in target.rules]
    tables.append(
        integer_table(f"{unit.prefix}_rule_at", [numbers[p] for p in positions])
    )
    tables.append(
        integer_table(f"{unit.prefix}_label_at", [outcomes[p] for p in positions])
    )
    clauses = [
        (" && ".join(speller.clauses([clause])), _split(rules, bits, words))
        for clause, rules in mixed.items()
    ]
    unit.definitions.append(
        unit.render(
            "c_masks.j2",
            tables=tables,
            groups=groups,
            whole=whole,
            clauses=clauses,
            bits=bits,
            words=words,
            de_bruijn=f"0x{_DE_BRUIJN[bits]:X}u",
            parameters=unit.parameters,
            field=unit.field,
        )
    )
    return f"    return {unit.prefix}_rule_at[{unit.prefix}_find({unit.arguments})];"


def _alive(
    unit: Unit, target: Target
) -> tuple[dict[str, list[int]], dict[Clause, int]]:
    """For each input and region, the rules still possible; and the clauses that test
    several inputs, each with the rules that need it."""
    needing: dict[Clause, int] = {}
    for position, rule in enumerate(target.rules):
        for clause in rule.clauses:
            needing[clause] = needing.get(clause, 0) | 1 << position
    everyone = (1 << len(target.rules)) - 1
    alive: dict[str, list[int]] = {}
    mixed = {}
    for clause, rules in needing.items():
        name = clause[0].input
        if any(test.input != name for test in clause):
            mixed[clause] = rules
            continue
        if name not in alive:
            alive[name] = [everyone] * unit.regions.count(name)
        passing = reduce(or_, map(unit.regions.passing, clause))
        for region in set_bits(unit.regions.everything(name) & ~passing):
            alive[name][region] &= ~rules
    return alive, mixed


def _grouped(digits: Sequence[Digit], most_entries: int) -> list[Group]:
    groups: list[list[Digit]] = []
    for new in digits:
        roomy = (
            g for g in groups if prod(len(d.regions) for d in [*g, new]) <= most_entries
        )
        group = next(roomy, None)
        if group is None:
            groups.append([new])
        else:
            group.append(new)
    return list(map(Group, groups))


def _entries(group: Group, alive: dict[str, list[int]]) -> list[int]:
    entries = [-1]
    for each in group.digits:
        rules = alive[each.input.name]
        entries = [
            entry & rules[region] for region in each.regions for entry in entries
        ]
    return entries


def _split(rules: int, bits: int, words: int) -> list[str]:
    return [f"0x{rules >> (bits * word) & (2**bits - 1):X}u" for word in range(words)]


def _table(
    unit: Unit, group: int, entries: Sequence[int], bits: int, words: int
) -> str:
    return initialised(
        f"static const uint{bits}_t {unit.prefix}_alive_{group}[][{words}]",
        (f"{{{', '.join(_split(entry, bits, words))}}}" for entry in entries),
    )


def _by_lowest_bit(rules: int, bits: int, words: int) -> list[int]:
    """The rule's position, for each word and each de Bruijn product of one bit in it."""
    positions = [rules - 1] * (bits * words)
    for position in range(rules):
        word, bit = divmod(position, bits)
        product = (_DE_BRUIJN[bits] << bit) % 2**bits
        positions[word * bits + (product >> (bits - (bits - 1).bit_length()))] = (
            position
        )
    return positions
