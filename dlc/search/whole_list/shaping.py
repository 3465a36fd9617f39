"""Growing one rule and polishing it, against the rows in `scratch.reach`."""

import numpy as np

from dlc.kernels import inner
from dlc.search.whole_list.choosing import best_literal, fill_histogram
from dlc.search.whole_list.editing import NONE, clause_end, copy, exclude, index, narrow
from dlc.search.whole_list.state import MAX_ENTRIES, Data, Draft, Scratch, Terms

_MAX_MIXED = 3  # entries in an "or" that spans features; more would be hard to read


@inner
def measure(data: Data, terms: Terms, rule: np.ndarray) -> tuple[float, int, float]:
    """A rule's conditions, its clauses as they will be written, and its price."""
    conditions, clauses, price = 0.0, 0, terms.rule_price
    for entry in range(1, rule[0] + 1):
        literal = rule[entry] >> 1
        conditions += data.sizes[literal]
        price += data.units[literal] * terms.condition_price
        if rule[entry] & 1:
            if data.feature[literal] != data.feature[rule[entry - 1] >> 1]:
                price += terms.mixing_price
            continue
        # Lone `!=` tests on one input are written as a single `not in`.
        merges = False
        for earlier in range(1, entry):
            merges |= (
                data.feature[rule[earlier] >> 1] == data.feature[literal]
                and _is_lone_exclusion(data, rule, earlier)
                and _is_lone_exclusion(data, rule, entry)
            )
        clauses += not merges
    return conditions, clauses, price


@inner
def _is_lone_exclusion(data: Data, rule: np.ndarray, entry: int) -> bool:
    alone = not rule[entry] & 1 and clause_end(rule, entry) == entry + 1
    return alone and data.spans[rule[entry] >> 1, 2] != data.first_bin[-1]


@inner
def add_entry(rule: np.ndarray, entry: int, value: int) -> None:
    rule[0] += 1
    for later in range(rule[0], entry, -1):
        rule[later] = rule[later - 1]
    rule[entry] = value


@inner
def drop_entry(rule: np.ndarray, entry: int) -> None:
    if entry < rule[0] and not rule[entry] & 1:
        rule[entry + 1] &= ~1  # the next entry now starts the clause
    for later in range(entry, rule[0]):
        rule[later] = rule[later + 1]
    rule[0] -= 1


@inner
def grow(
    data: Data,
    draft: Draft,
    scratch: Scratch,
    terms: Terms,
    rule: np.ndarray,
    room: float,
    seed_row: int,
) -> None:
    """Add clauses by information gain, and keep the prefix that pays best."""
    kept, best_value, price = rule[0], -np.inf, measure(data, terms, rule)[2]
    while rule[0] < MAX_ENTRIES:
        copy(scratch.reach, scratch.rows)
        narrow(scratch.rows, rule, NONE, data.passes, scratch.clause)
        gain, harm = fill_histogram(data, draft, scratch, terms.sample)
        if rule[0] and gain - harm - price > best_value:
            kept, best_value = rule[0], gain - harm - price
        if gain < 1e-6 or gain - price - terms.condition_price <= best_value:
            break
        literal, _, net = best_literal(
            data,
            scratch,
            terms.condition_price,
            NONE,
            0.0,
            gain / (gain + harm),
            seed_row,
        )
        if literal < 0:
            break
        add_entry(rule, rule[0] + 1, 2 * literal)
        conditions, clauses, price = measure(data, terms, rule)
        if conditions > room or clauses > terms.max_length:
            break
        if net - price > best_value:
            kept, best_value = rule[0], net - price
    rule[0] = kept


@inner
def polish(
    data: Data,
    draft: Draft,
    scratch: Scratch,
    terms: Terms,
    rule: np.ndarray,
    room: float,
) -> None:
    """Replace or drop each entry, widen each clause, and add a clause, where that pays."""
    start = entry = index(1)
    while start <= rule[0]:
        end = clause_end(rule, start)
        literal, pays = _best_entry(data, draft, scratch, terms, rule, start, entry)
        if entry == end:
            if pays and rule[0] < MAX_ENTRIES and measure(data, terms, rule)[0] < room:
                add_entry(rule, entry, 2 * literal + 1)
                entry += 1
            else:
                start = end
        elif pays or rule[0] == 1:
            rule[entry] = 2 * literal + (rule[entry] & 1)
            entry += 1
        else:
            drop_entry(rule, entry)
    conditions, clauses, _ = measure(data, terms, rule)
    while rule[0] < MAX_ENTRIES and conditions < room and clauses < terms.max_length:
        end = rule[0] + 1
        literal, pays = _best_entry(data, draft, scratch, terms, rule, end, end)
        if not pays:
            break
        add_entry(rule, end, 2 * literal)
        conditions, clauses, _ = measure(data, terms, rule)


@inner
def _best_entry(
    data: Data,
    draft: Draft,
    scratch: Scratch,
    terms: Terms,
    rule: np.ndarray,
    start: int,
    entry: int,
) -> tuple[int, bool]:
    """The best literal for one place in a clause, and whether it beats having none.

    The place may be the one after the clause's last, and the clause may be a new one.
    """
    copy(scratch.reach, scratch.rows)
    narrow(scratch.rows, rule, start, data.passes, scratch.clause)
    home, others, mixed = NONE, 0, False
    for other in range(start, min(clause_end(rule, start), rule[0] + 1)):
        if other != entry:
            exclude(scratch.rows, data.passes[rule[other] >> 1])
            mixed |= others > 0 and home != data.feature[rule[other] >> 1]
            home = data.feature[rule[other] >> 1]
            others += 1
    if mixed and others >= _MAX_MIXED:
        return NONE, False
    gain, harm = fill_histogram(data, draft, scratch, 2 * terms.sample)
    away_price = (
        np.inf if others >= _MAX_MIXED else terms.mixing_price if others else 0.0
    )
    literal, score, _ = best_literal(
        data, scratch, terms.condition_price, home, away_price, 0.0, NONE
    )
    # Without its only entry a clause passes every row; without one of several, none.
    return literal, score > (0.0 if others else gain - harm) + 1e-7
