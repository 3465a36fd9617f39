"""Computes, without a branch, which region of an input a row lies in: its digit.

A category's digit is its code. Any other input's is a weighted count of comparisons that
hold, or for many thresholds the end of a binary search. Missing is always digit 0.
"""

from collections.abc import Sequence
from dataclasses import dataclass

from dlc.backends.c.conditions import Speller
from dlc.backends.c.syntax import INDENT, initialised
from dlc.backends.c.unit import Unit
from dlc.logic.regions import MISSING
from dlc.rules.ir import Compare, Input, Missing, Test, Truth

# Past these numbers of thresholds, a search is faster than counting.
_COUNTED_IN_A_ROW = 5
_COUNTED_IN_A_BLOCK = 20


@dataclass(frozen=True)
class Digit:
    input: Input
    regions: Sequence[int]  # for each digit, a region that it stands for
    scalar: str  # the digit of the row `x`
    # Where a loop over a column can compute it: (operator, literal, weight) to sum.
    terms: Sequence[tuple[str, str, int]] = ()


def digit(unit: Unit, speller: Speller, input: Input, alive: Sequence[int]) -> Digit:
    """`alive` has, for each region, the rules that the input does not rule out there."""
    if input.kind == "category":
        return Digit(input, range(len(alive)), f"codes->{unit.field(input.name)}")
    rising: list[Test] = [Truth(input.name, True)]
    falling: list[Test] = [Truth(input.name, False)]
    if input.kind == "number":
        cuts = unit.regions.cuts[input.name]
        rising = [Compare(input.name, ">" if low else ">=", t) for t, low in cuts]
        falling = [Compare(input.name, "<=" if low else "<", t) for t, low in cuts]
    above = list(range(2, len(alive)))
    weighted: list[tuple[Test, int]]
    if not rising:
        weighted, regions = [(Missing(input.name, True), 1)], [MISSING, 1]
    elif alive[MISSING] == alive[-1] and len(rising) <= _COUNTED_IN_A_ROW:
        weighted, regions = [(test, 1) for test in falling], [*reversed(above), 1]
    else:
        weighted, regions = [(test, 1) for test in rising], [MISSING, *above]
        if alive[MISSING] != alive[1]:
            weighted.append((falling[0], len(regions)))
            regions.append(1)
    return _counted(unit, speller, input, weighted, regions)


def _counted(
    unit: Unit,
    speller: Speller,
    input: Input,
    weighted: Sequence[tuple[Test, int]],
    regions: Sequence[int],
) -> Digit:
    summands = [
        f"({' && '.join(speller.test(test))})" + (f" * {weight}" if weight > 1 else "")
        for test, weight in weighted
    ]
    format = unit.formats[input.name]
    compares = [
        (test, weight) for test, weight in weighted if isinstance(test, Compare)
    ]
    moved = [(*format.moved(t.operator, t.threshold), weight) for t, weight in compares]
    splits = [
        format.last_below(t.operator, t.threshold)
        for t, _ in compares
        if ">" in t.operator
    ]
    plain = not any(map(format.is_extreme, [*splits, *(key for _, key, _ in moved)]))
    if not plain or not compares or speller.gap_keys(input):
        return Digit(input, regions, " + ".join(summands))
    if len(splits) > _COUNTED_IN_A_ROW and splits[0] >= format.lowest:
        search = _search(unit, input, splits)
        summands[: len(splits)] = [f"({speller.guards(input)[0]} ? {search} : 0)"]
    terms = [(operator, format.literal(key), weight) for operator, key, weight in moved]
    return Digit(
        input,
        regions,
        " + ".join(summands),
        terms if len(splits) <= _COUNTED_IN_A_BLOCK else (),
    )


def _search(unit: Unit, input: Input, splits: Sequence[int]) -> str:
    """Defines a function that counts the splits below a value, and returns its call.

    They are stored as a heap, padded with the last, so that each step is one addition.
    """
    format, field = unit.formats[input.name], unit.field(input.name)
    depth = len(splits).bit_length()
    heap = [
        splits[min(position, len(splits)) - 1]
        for level in range(depth)
        for position in range(2 ** (depth - level - 1), 2**depth, 2 ** (depth - level))
    ]
    table = initialised(
        f"static const {format.c_type} heap[]", map(format.literal, heap)
    )
    rank = f"node - {2**depth - 1}"
    if len(splits) < len(heap):
        rank += f" - (size_t)(value > {format.literal(splits[-1])}) * {len(heap) - len(splits)}"
    name = f"{unit.prefix}_rank_{field}"
    lines = [
        f"static inline size_t {name}({format.c_type} value) {{",
        *table.split("\n"),
        "size_t node = 0;",
        *["node = 2 * node + 1 + (value > heap[node]);"] * depth,
        f"return {rank};",
    ]
    unit.definitions.append(f"\n{INDENT}".join(lines) + "\n}")
    return f"{name}(x->{field})"
