"""Simulated annealing over the whole list, with proposals that are already good.

A move either grows a new rule around a row that the list gets wrong, or takes a rule
out and reshapes it. The result is then judged exactly, at its best position, against
leaving things as they were and against having no such rule at all.
"""

import numpy as np

from dlc.kernels import inner, kernel
from dlc.search.bitsets import lowest_bit, popcount
from dlc.search.whole_list.editing import (
    NONE,
    ONE,
    best_place,
    copy,
    find_reach,
    insert,
    loss_of,
    mark_wrong,
    refresh_touched,
    remove,
    row_losses,
)
from dlc.search.whole_list.shaping import drop_entry, grow, measure, polish
from dlc.search.whole_list.state import Data, Draft, Scratch, Terms, uniform

# Chances.
_HIGHER_UP = 0.8  # a new rule is grown anywhere above its row's rule, not just above
_REGROW = 0.8  # a revision drops entries and grows new ones before it polishes
_STOP_DROPPING = 0.3


@kernel
def anneal(
    data: Data,
    draft: Draft,
    scratch: Scratch,
    terms: Terms,
    additions: int,
    heat: float,
) -> None:
    """Revise each rule, and try some additions in between.

    A move that costs `heat` is taken about a third of the time. An addition that pays
    is not counted, so a list that is too short grows quickly.
    """
    for position in range(draft.length[0] + 1):
        scratch.touched[draft.order[position]] = True
    refresh_touched(data, draft, scratch.touched, terms.sharpness)
    mark_wrong(data, draft, data.counted)
    position = revisions = draft.length[0]
    while additions + revisions:
        slack = -heat * np.log(uniform(scratch.random))
        if uniform(scratch.random) * (additions + revisions) < additions:
            additions -= not _add(data, draft, scratch, terms, slack)
            continue
        revisions -= 1
        if draft.length[0]:
            position = (position - 1) % draft.length[0]
            _revise(data, draft, scratch, terms, position, slack, heat > 0)


@inner
def _summed(by_literal: np.ndarray, draft: Draft) -> float:
    total = 0.0
    for position in range(draft.length[0]):
        rule = draft.rules[draft.order[position]]
        for entry in range(1, rule[0] + 1):
            total += by_literal[rule[entry] >> 1]
    return total


@inner
def _judge(
    data: Data,
    draft: Draft,
    scratch: Scratch,
    terms: Terms,
    rule: np.ndarray,
    room: float,
) -> tuple[int, float]:
    """A rule's best position, and what it would earn there after its price."""
    conditions, clauses, price = measure(data, terms, rule)
    if rule[0] == 0 or conditions > room or clauses > terms.max_length:
        return 0, -np.inf
    position, gain = best_place(data, draft, scratch, terms.sharpness, rule)
    return position, gain - price


@inner
def _pick_row(rows: np.ndarray, random: np.ndarray) -> int:
    count = 0
    for word in range(len(rows)):
        count += popcount(rows[word])
    wanted = int(uniform(random) * count)
    for word in range(len(rows)):
        left = rows[word]
        if wanted < popcount(left):
            for _ in range(wanted):
                left &= left - ONE
            return 64 * word + lowest_bit(left)
        wanted -= popcount(left)
    return -1


@inner
def _add(
    data: Data, draft: Draft, scratch: Scratch, terms: Terms, slack: float
) -> bool:
    row = _pick_row(draft.wrong, scratch.random)
    room = terms.max_conditions - _summed(data.sizes, draft)
    if row < 0 or room < 1 or draft.length[0] >= terms.max_rules:
        return False
    slot, position = draft.slot_of[row], 0
    while draft.order[position] != slot:
        position += 1
    if uniform(scratch.random) < _HIGHER_UP:
        position = int(uniform(scratch.random) * (position + 1))
    # Hope for a rule that is purer in this row's class, by a random share.
    share, hoped = uniform(scratch.random) ** terms.modesty, scratch.tally[0]
    total = 0.0
    for k in range(len(hoped)):
        hoped[k] = draft.counts[slot, k] * (1 - share)
        total += draft.counts[slot, k]
    hoped[data.classes[row]] += total * share
    row_losses(hoped, data.prior, terms.sharpness, scratch.hope)
    rule = scratch.candidates[0]
    rule[0] = 0
    find_reach(data, draft, position, scratch.reach)
    grow(data, draft, scratch, terms, rule, room, row)
    position, value = _judge(data, draft, scratch, terms, rule, room)
    if value + slack < -terms.condition_price:
        return False
    find_reach(data, draft, position, scratch.reach)
    polish(data, draft, scratch, terms, rule, room)
    position, value = _judge(data, draft, scratch, terms, rule, room)
    if value + slack > 1e-7:
        insert(data, draft, scratch, terms.sharpness, rule, position)
    return value > terms.condition_price / 4


@inner
def _revise(
    data: Data,
    draft: Draft,
    scratch: Scratch,
    terms: Terms,
    position: int,
    slack: float,
    shake: bool,
) -> None:
    old, new = scratch.candidates[0], scratch.candidates[1]
    copy(draft.rules[draft.order[position]], old)
    copy(old, new)
    find_reach(data, draft, position, scratch.reach)
    remove(data, draft, scratch, terms.sharpness, position)
    room = terms.max_conditions - _summed(data.sizes, draft)
    old_position, old_value = _judge(data, draft, scratch, terms, old, room)
    if old_position != position:
        find_reach(data, draft, old_position, scratch.reach)
    if shake and uniform(scratch.random) < _REGROW:
        while new[0]:
            drop_entry(new, 1 + int(uniform(scratch.random) * new[0]))
            if uniform(scratch.random) < _STOP_DROPPING:
                break
        grow(data, draft, scratch, terms, new, room, NONE)
    polish(data, draft, scratch, terms, new, room)
    same = True
    for entry in range(new[0] + 1):
        same &= new[entry] == old[entry]
    position, value = old_position, old_value
    if not same:
        position, value = _judge(data, draft, scratch, terms, new, room)
    if value + slack < old_value:
        new, position, value = old, old_position, old_value
    if value > 1e-7:
        insert(data, draft, scratch, terms.sharpness, new, position)


@kernel
def totals(
    data: Data, draft: Draft, sharpness: float
) -> tuple[float, float, float, int, int]:
    """The list's loss, errors, units of price, conditions and rules."""
    loss = errors = 0.0
    for position in range(draft.length[0] + 1):
        slot = draft.order[position]
        loss += loss_of(draft.counts[slot], data.prior, sharpness)
        errors += loss_of(draft.counts[slot], data.prior, 0.0)
    units, conditions = _summed(data.units, draft), _summed(data.sizes, draft)
    return loss, max(errors, 0.0), units, int(conditions), draft.length[0]
