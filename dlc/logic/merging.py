"""Writes a box of regions as clauses, and so a condition in its fewest tests.

before: x <= 5 and c != "a" and x <= 3 and c != "b" and (d = "p" or y > 1 or d = "q")
after:  x <= 3 and c not in {"a", "b"} and (d in {"p", "q"} or y > 1)
"""

from collections.abc import Iterator, Mapping, Sequence
from itertools import chain

from dlc.logic.regions import (
    MISSING,
    OTHER,
    Box,
    Regions,
    Variable,
    edges,
    variable_of,
)
from dlc.rules.ir import Clause, Compare, Has, Input, Member, Missing, Test, Truth

_GAP = 1 << MISSING


def conjoin(
    inputs: Mapping[str, Input], clauses: Sequence[Clause]
) -> tuple[Clause, ...] | None:
    """The same condition with each variable's tests merged; None if they clash."""
    tests = list(chain(*clauses))
    if len(set(map(variable_of, tests))) == len(tests):
        return tuple(clauses)
    regions = Regions(inputs, tests)
    box = regions.hull(clauses)
    if not all(box.values()):
        return None
    merged = list(box_clauses(regions, box))
    for masks in map(regions.masks, clauses):
        always = any(mask == regions.everything(v) for v, mask in masks.items())
        if len(masks) > 1 and not always:
            # The tests of an `or` leave out one run at most, so each gives one clause.
            some = {variable: mask for variable, mask in masks.items() if mask}
            if not some:
                return None
            merged.append(tuple(chain(*box_clauses(regions, some))))
    return tuple(dict.fromkeys(merged))


def box_clauses(regions: Regions, box: Box) -> tuple[Clause, ...]:
    """The condition of a box that is not empty."""
    return tuple(c for item in box.items() for c in _clauses(regions, *item))


def _clauses(regions: Regions, variable: Variable, mask: int) -> Iterator[Clause]:
    everything = regions.everything(variable)
    if mask == everything:
        return
    if not isinstance(variable, str):
        yield from _around(regions, variable, everything & ~mask)
    elif mask in (_GAP, everything - _GAP):
        yield (Missing(variable, negated=mask != _GAP),)
    else:
        gap = (Missing(variable),) if mask & _GAP else ()
        if variable in regions.cuts:
            left_out = everything & ~mask & ~_GAP
            yield from ((*c, *gap) for c in _around(regions, variable, left_out))
        elif variable in regions.codes:
            yield (_member(regions, variable, mask), *gap)
        else:
            yield (Truth(variable, bool(mask & 0b100)), *gap)


def _member(regions: Regions, name: str, mask: int) -> Member:
    negated = bool(mask >> OTHER & 1)
    listed = ~mask if negated else mask
    spelled, codes = regions.spellings[name], regions.codes[name]
    values = (spelled[value] for value, code in codes.items() if listed >> code & 1)
    return Member(name, tuple(values), negated)


def _around(regions: Regions, variable: Variable, left_out: int) -> Iterator[Clause]:
    """A clause for each run of regions that is left out: below it, or above it."""
    lowest = 1 if isinstance(variable, str) else 0
    bounds = edges(left_out)
    for start, end in zip(bounds, bounds):
        sides = [(start, True)] if start > lowest else []
        sides += [(end, False)] if end < regions.count(variable) else []
        yield tuple(_side(regions, variable, *side) for side in sides)


def _side(regions: Regions, variable: Variable, region: int, below: bool) -> Test:
    """The test that passes the regions before `region`, or else those from it on."""
    if not isinstance(variable, str):
        return Has(*variable, times=region, negated=below)
    threshold, closed = regions.cuts[variable][region - 2]
    if below:
        return Compare(variable, "<=" if closed else "<", threshold)
    return Compare(variable, ">" if closed else ">=", threshold)
