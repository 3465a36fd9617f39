"""Chooses, for each call of the form for speed, the method that suits the list's shape.

    chain   branches; reads only what it must, but pays for each one that is mispredicted
    masks   no branches; reads every input once (masks.py)
    sieve   no branches; reads only what it must, but needs a batch (sieve.py)

Costs are rough nanoseconds a row on a current x86-64 processor. How far a row gets into
the list is estimated from the rules' training counts.
"""

from collections.abc import Mapping
from math import log2
from typing import NamedTuple

from dlc.backends.c.categories import Lookup
from dlc.backends.c.chain import chain
from dlc.backends.c.conditions import Speller
from dlc.backends.c.masks import Layout, layout, masks
from dlc.backends.c.sieve import Sieve, traffic
from dlc.backends.c.unit import Unit

_MISPREDICTION = 5.8
_TEST = 0.45
_MOST_SIEVED = 400  # conditions; each takes a loop


class Plan(NamedTuple):
    body: str  # decides a row, from its codes if it has categories
    finds: bool = False  # the masks' NAME_find is defined
    on_strings: str | None = None  # decides a row without encoding it
    # The method of predict_many, and of predict_many_coded: "masks", "sieve" or "rows".
    batches: tuple[str, str] = ("rows", "rows")


def plan(unit: Unit, speller: Speller, lookups: Mapping[str, Lookup]) -> Plan:
    file = unit.file
    if file.multilabel or unit.patterns or not file.used_inputs:
        return Plan(chain(unit, speller))  # scanning the words outweighs the rules
    bits = layout(unit)
    one, block = _mask_costs(unit, bits) if bits else (float("inf"),) * 2
    encoding = sum(lookup.cost for lookup in lookups.values())
    on_codes, on_strings = _chain_cost(unit, _TEST), _chain_cost(unit, 3 * _TEST)

    finds = one < on_codes
    vectors = any(unit.regions.cuts.values())

    # Going over wide rows several times defeats the processor's prefetching.
    revisiting = max(0, len(file.inputs) - 20) * 0.45
    batches = []
    for coded in (False, True) if unit.coded else (False,):
        extra = 0 if coded else encoding
        by_row = min(on_codes if coded else on_strings, one + extra)
        costs = {"rows": by_row, "masks": block + extra + revisiting}
        sieve = Sieve(unit, speller, lookups, coded)
        if file.conditions <= _MOST_SIEVED and sieve.possible:
            costs["sieve"] = sieve.cost() + revisiting
        batches.append(min(costs, key=costs.__getitem__))
        if batches[-1] == "sieve":
            sieve.define()
        elif batches[-1] == "masks" and not vectors:
            batches[-1] = "rows"  # with no columns to count, blocks add nothing
    if bits and (finds or "masks" in batches):
        masks(unit, speller, bits, finds, blocks="masks" in batches)
    p = unit.prefix
    body = (
        f"    return {p}_rule_at[{p}_find({unit.arguments})];"
        if finds
        else chain(unit, speller)
    )
    lazy = unit.coded and on_strings < encoding + min(one, on_codes)
    return Plan(
        body,
        finds,
        chain(unit, speller.on_strings()) if lazy else None,
        (batches[0], batches[-1]),
    )


def _chain_cost(unit: Unit, category_test: float) -> float:
    cost = 0.0
    for rule, rows, passing in traffic(unit.file.targets[0]):
        for clause in rule.clauses:
            tests = sum(
                category_test if t.input in unit.regions.codes else _TEST
                for t in clause
            )
            cost += rows * (tests + _MISPREDICTION * min(passing, 1 - passing))
            rows *= passing
    return cost


def _mask_costs(unit: Unit, bits: Layout) -> tuple[float, float]:
    """For one row, and for a row in a block."""
    one = block = 0.5 * bits.words
    for input in unit.file.used_inputs:
        cuts = len(unit.regions.cuts.get(input.name, ()))
        look_up = 0.25 + 0.1 * bits.words * log2(unit.regions.count(input.name)) / 2
        search = 0.6 * min(cuts, log2(cuts + 1) + 1.5)
        one += look_up + search
        block += look_up + min(search, 0.2 * cuts + 0.2)
    return one, block
