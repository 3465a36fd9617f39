"""Edits to the list, each with its exact effect on the loss.

A rule has no label of its own: it answers with the commonest class among the rows that
it decides. Its loss is its errors plus `sharpness` times its log loss, so a rule that
changes no label can still pay for itself by sharpening probabilities.
"""

from typing import Any

import numpy as np

from dlc.kernels import inner
from dlc.search.bitsets import lowest_bit
from dlc.search.whole_list.state import Data, Draft, Scratch, uniform

ONE = np.uint64(1)
# numba would compile a function again for each plain constant that is passed to it.
index: Any = np.int64
NONE = index(-1)
_DUST = 1e-9  # what rounding leaves of a count that should be 0


@inner
def loss_of(counts: np.ndarray, prior: np.ndarray, sharpness: float) -> float:
    total = most = smoothed = surprise = 0.0
    for k in range(len(counts)):
        smoothed += prior[k]
        if counts[k] > _DUST:
            total += counts[k]
            most = counts[k] if counts[k] > most else most
            surprise -= counts[k] * np.log(counts[k] + prior[k])
    return total - most + sharpness * (surprise + total * np.log(total + smoothed))


@inner
def row_losses(
    counts: np.ndarray, prior: np.ndarray, sharpness: float, losses: np.ndarray
) -> int:
    """Fill in the loss of one row of each class under these counts; return the label."""
    label, total = 0, 0.0
    for k in range(len(counts)):
        total += counts[k] + prior[k]
        if counts[k] + prior[k] * _DUST > counts[label] + prior[label] * _DUST:
            label = k
    for k in range(len(counts)):
        losses[k] = (k != label) + sharpness * np.log(total / (counts[k] + prior[k]))
    return label


@inner
def refresh_touched(
    data: Data, draft: Draft, touched: np.ndarray, sharpness: float
) -> None:
    """Bring the rules whose counts changed up to date."""
    for position in range(draft.length[0] + 1):
        slot = draft.order[position]
        if touched[slot]:
            touched[slot] = False
            counts = draft.counts[slot]
            draft.costs[slot] = loss_of(counts, data.prior, sharpness)
            draft.labels[slot] = row_losses(
                counts, data.prior, sharpness, draft.losses[slot]
            )


@inner
def narrow(
    rows: np.ndarray,
    rule: np.ndarray,
    skipped: int,
    passes: np.ndarray,
    clause: np.ndarray,
) -> None:
    """Keep the rows that pass the rule, but for the clause that starts at `skipped`."""
    start = 1
    while start <= rule[0]:
        end = clause_end(rule, start)
        if start != skipped:
            passing = passes[rule[start] >> 1]
            for entry in range(start + 1, end):
                more = passes[rule[entry] >> 1]
                for word in range(len(rows)):
                    clause[word] = passing[word] | more[word]
                passing = clause
            for word in range(len(rows)):
                rows[word] &= passing[word]
        start = end


@inner
def clause_end(rule: np.ndarray, start: int) -> int:
    end = start + 1
    while end <= rule[0] and rule[end] & 1:
        end += 1
    return end


@inner
def copy(source: np.ndarray, target: np.ndarray) -> None:
    for place in range(len(source)):
        target[place] = source[place]


@inner
def exclude(rows: np.ndarray, others: np.ndarray) -> None:
    for word in range(len(rows)):
        rows[word] &= ~others[word]


@inner
def find_reach(data: Data, draft: Draft, position: int, reach: np.ndarray) -> None:
    copy(data.counted, reach)
    for above in range(position):
        exclude(reach, draft.covers[draft.order[above]])


@inner
def hand_over(data: Data, draft: Draft, scratch: Scratch, position: int) -> None:
    """Give each of `scratch.rows` to the first rule from `position` on that it matches."""
    for word in range(len(scratch.rows)):
        waiting, below = scratch.rows[word], position
        while waiting:
            slot = draft.order[below]
            taken = waiting & draft.covers[slot, word]
            waiting ^= taken
            below += 1
            while taken:
                bit = lowest_bit(taken)
                taken &= taken - ONE
                row = np.uint64(64 * word + bit)
                k, old = data.classes[row], draft.slot_of[row]
                draft.counts[old, k] -= data.weights[row]
                draft.counts[slot, k] += data.weights[row]
                draft.slot_of[row] = slot
                scratch.touched[old] = scratch.touched[slot] = True


@inner
def mark_wrong(data: Data, draft: Draft, rows: np.ndarray) -> None:
    for word in range(len(rows)):
        left = rows[word]
        wrong = draft.wrong[word] & ~left
        while left:
            bit = lowest_bit(left)
            left &= left - ONE
            row = np.uint64(64 * word + bit)
            is_wrong = draft.labels[draft.slot_of[row]] != data.classes[row]
            wrong |= np.uint64(is_wrong) << np.uint64(bit)
        draft.wrong[word] = wrong


@inner
def remove(
    data: Data, draft: Draft, scratch: Scratch, sharpness: float, position: int
) -> None:
    """Take out the rule at `position`, given its reach in `scratch.reach`."""
    slot = draft.order[position]
    for word in range(len(scratch.rows)):
        scratch.rows[word] = scratch.reach[word] & draft.covers[slot, word]
    for later in range(position, draft.length[0]):
        draft.order[later] = draft.order[later + 1]
    draft.order[draft.length[0]] = slot
    draft.length[0] -= 1
    hand_over(data, draft, scratch, position)
    scratch.touched[slot] = False
    refresh_touched(data, draft, scratch.touched, sharpness)
    mark_wrong(data, draft, scratch.rows)


@inner
def insert(
    data: Data,
    draft: Draft,
    scratch: Scratch,
    sharpness: float,
    rule: np.ndarray,
    position: int,
) -> None:
    draft.length[0] += 1
    slot = draft.order[draft.length[0]]
    for later in range(draft.length[0], position, -1):
        draft.order[later] = draft.order[later - 1]
    draft.order[position] = slot
    copy(rule, draft.rules[slot])
    for k in range(len(data.prior)):
        draft.counts[slot, k] = 0.0
    cover = draft.covers[slot]
    copy(data.counted, cover)
    narrow(cover, rule, NONE, data.passes, scratch.clause)
    find_reach(data, draft, position, scratch.rows)
    for word in range(len(cover)):
        scratch.rows[word] &= cover[word]
    hand_over(data, draft, scratch, position)
    scratch.touched[slot] = True
    refresh_touched(data, draft, scratch.touched, sharpness)
    mark_wrong(data, draft, scratch.rows)


@inner
def best_place(
    data: Data, draft: Draft, scratch: Scratch, sharpness: float, rule: np.ndarray
) -> tuple[int, float]:
    """The position where a new rule would lower the loss most, and by how much.

    Also sets `scratch.hope` to the losses that the rule would have there. One pass over
    the matching rows serves every position: a rule takes those decided below it.
    """
    rows, moved, touched = scratch.rows, scratch.moved, scratch.touched
    copy(data.counted, rows)
    narrow(rows, rule, NONE, data.passes, scratch.clause)
    for word in range(len(rows)):
        left = rows[word]
        while left:
            row = np.uint64(64 * word + lowest_bit(left))
            left &= left - ONE
            moved[draft.slot_of[row], data.classes[row]] += data.weights[row]
            touched[draft.slot_of[row]] = True
    taken, kept = scratch.tally[0], scratch.tally[1]
    for k in range(len(taken)):
        taken[k] = scratch.hope[k] = 0.0
    relief, best, lowest, highest = 0.0, -np.inf, draft.length[0], 0
    for position in range(draft.length[0], -1, -1):
        slot = draft.order[position]
        if not touched[slot]:
            continue
        touched[slot] = False
        for k in range(len(taken)):
            taken[k] += moved[slot, k]
            kept[k] = draft.counts[slot, k] - moved[slot, k]
            moved[slot, k] = 0.0
        relief += draft.costs[slot] - loss_of(kept, data.prior, sharpness)
        gain = relief - loss_of(taken, data.prior, sharpness)
        if gain > best:
            best, lowest, highest = gain, position, 0
            copy(taken, scratch.hope)
        elif highest == 0:
            highest = position + 1
    copy(scratch.hope, taken)
    row_losses(taken, data.prior, sharpness, scratch.hope)
    # Every position from `highest` to `lowest` takes the same rows.
    return highest + int(uniform(scratch.random) * (lowest - highest + 1)), best
