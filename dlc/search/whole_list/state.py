"""The arrays that the kernels work on. Only this file allocates them.

A rule is an int32 vector: its length, then its entries. An entry is `2 * literal`, plus
1 if it is joined to the entry before it by "or"; otherwise it starts a clause.

A rule lives in a slot, which it keeps while its position in the list changes.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from dlc.kernels import inner, kernel
from dlc.search.bitsets import pack, unpack
from dlc.search.literals import NO_HOLE, Literals
from dlc.search.problem import Problem

MAX_ENTRIES = 47
ELSE = 0  # the slot of the rule without entries, which is always last
_PRIOR_ROWS = 2.0


class Data(NamedTuple):
    """The training rows. Bins are numbered on from one feature to the next."""

    classes: np.ndarray  # uint32 (rows)
    weights: np.ndarray  # (rows)
    counted: np.ndarray  # bitset of all the rows
    prior: np.ndarray  # (classes) pseudo-rows that smooth a rule's probabilities
    # Each row lists its bins, but for each feature's commonest, which is found by
    # subtraction. That makes sparse columns, and so text, cheap.
    row_starts: np.ndarray  # uint32 (rows + 1) into `row_bins`
    row_bins: np.ndarray  # uint32
    first_bin: np.ndarray  # uint32 (features + 1)
    common_bin: np.ndarray  # uint32 (features)
    spans: np.ndarray  # uint32 (literals, 3): start, stop, hole (an empty bin if none)
    feature: np.ndarray  # (literals)
    sizes: np.ndarray  # (literals) conditions
    units: np.ndarray  # (literals) how many times the price of a condition it costs
    passes: np.ndarray  # (literals, words)


class Draft(NamedTuple):
    """The list being edited, and where every row stands in it."""

    length: np.ndarray  # (1) rules, not counting the else
    order: np.ndarray  # slots by position; those after the else are free
    rules: np.ndarray  # int32 (slots, 1 + MAX_ENTRIES)
    covers: np.ndarray  # (slots, words) the rows that match, reached or not
    counts: np.ndarray  # (slots, classes) weight of the rows decided
    costs: np.ndarray  # (slots) the loss of those rows
    losses: np.ndarray  # (slots, classes) the loss of one such row
    labels: np.ndarray  # (slots)
    slot_of: np.ndarray  # uint32 (rows) the rule that decides
    wrong: np.ndarray  # bitset of the rows with a wrong label; may lag


class Scratch(NamedTuple):
    random: np.ndarray  # uint64 (1)
    reach: np.ndarray  # bitset: the rows that get as far as the position being edited
    rows: np.ndarray  # bitset
    clause: np.ndarray  # bitset
    histogram: np.ndarray  # (2 * bins + 2) the gains and the harms in each bin
    sums: np.ndarray  # (2 * bins + 4) their running totals
    moved: np.ndarray  # (slots, classes) zero between uses
    touched: np.ndarray  # bool (slots) false between uses
    tally: np.ndarray  # (2, classes)
    hope: np.ndarray  # (classes) the loss of a row under the rule being shaped
    candidates: np.ndarray  # (2, 1 + MAX_ENTRIES) rules


class Terms(NamedTuple):
    """The objective and its limits. Losses and prices are in misclassified rows."""

    sharpness: float  # the weight of log loss beside errors
    condition_price: float
    rule_price: float
    mixing_price: float  # for an "or" between different features; may be infinite
    max_conditions: int
    max_rules: int
    max_length: int
    sample: int  # histograms look at about this many right rows, and as many wrong
    modesty: float  # the higher, the less pure a new rule is hoped to be


def make_data(problem: Problem, literals: Literals) -> Data:
    rows, features = problem.table.rows, len(literals.features)
    first_bin = np.cumsum([0, *(f.bins for f in literals.features)], dtype=np.uint32)
    spans = (literals.spans + first_bin[literals.feature, None]).astype(np.uint32)
    spans[literals.spans[:, 2] == NO_HOLE, 2] = first_bin[-1]
    common_bin = np.empty(features, np.uint32)
    sizes = np.zeros(first_bin[-1], np.int64)
    listed = _find_common_bins(literals.codes, first_bin, sizes, common_bin)
    row_starts = np.zeros(rows + 1, np.uint32)
    row_bins = np.empty(listed + 1, np.uint32)
    _list_bins(literals.codes, first_bin, common_bin, row_starts, row_bins)
    shares = problem.class_weights() + 0.5
    return Data(
        problem.codes.astype(np.uint32),
        np.ascontiguousarray(problem.weights, np.float64),
        pack(np.ones(rows, bool)),
        _PRIOR_ROWS * shares / shares.sum(),
        row_starts,
        row_bins,
        first_bin,
        common_bin,
        spans,
        literals.feature.astype(np.int64),
        literals.sizes.astype(np.float64),
        literals.sizes * literals.markups,
        literals.passes,
    )


@kernel
def _find_common_bins(
    codes: np.ndarray, first_bin: np.ndarray, sizes: np.ndarray, common_bin: np.ndarray
) -> int:
    """Fill `common_bin`, and return the number of cells that are in another bin."""
    listed = 0
    for feature in range(codes.shape[0]):
        common = first = first_bin[feature]
        for row in range(codes.shape[1]):
            sizes[first + codes[feature, row]] += 1
        for bin in range(first, first_bin[feature + 1]):
            if sizes[bin] > sizes[common]:
                common = bin
        common_bin[feature] = common
        listed += codes.shape[1] - sizes[common]
    return listed


@kernel
def _list_bins(
    codes: np.ndarray,
    first_bin: np.ndarray,
    common_bin: np.ndarray,
    row_starts: np.ndarray,
    row_bins: np.ndarray,
) -> None:
    listed = 0
    for row in range(codes.shape[1]):
        for feature in range(codes.shape[0]):
            bin = first_bin[feature] + codes[feature, row]
            row_bins[listed] = bin
            listed += bin != common_bin[feature]
        row_starts[row + 1] = listed


def make_draft(data: Data, capacity: int, rules: Sequence[np.ndarray] = ()) -> Draft:
    """A list of rules with these entries, and room for `capacity` rules in all."""
    slots, classes = capacity + 1, len(data.prior)
    draft = Draft(
        np.zeros(1, np.int64),
        np.arange(slots),
        np.zeros((slots, 1 + MAX_ENTRIES), np.int32),
        np.zeros((slots, len(data.counted)), np.uint64),
        np.zeros((slots, classes)),
        np.zeros(slots),
        np.zeros((slots, classes)),
        np.zeros(slots, np.int64),
        np.zeros(len(data.classes), np.uint32),
        np.zeros_like(data.counted),
    )
    draft.covers[ELSE] = data.counted
    draft.length[0] = len(rules)
    draft.order[: len(rules) + 1] = [*range(1, len(rules) + 1), ELSE]
    for slot, entries in reversed(list(enumerate(rules, 1))):
        draft.rules[slot, : len(entries) + 1] = [len(entries), *entries]
        draft.covers[slot] = cover_of(entries, data.passes[entries >> 1])
        draft.slot_of[unpack(draft.covers[slot], len(data.classes))] = slot
    counts = np.bincount(draft.slot_of * classes + data.classes, data.weights)
    draft.counts.reshape(-1)[: len(counts)] = counts
    return draft


def entries_of(draft: Draft, slot: int) -> np.ndarray:
    return draft.rules[slot, 1 : 1 + draft.rules[slot, 0]]


def cover_of(entries: np.ndarray, passes: np.ndarray) -> np.ndarray:
    """The rows that match a rule, given those that pass each of its entries."""
    cover = clause = ~np.zeros_like(passes[0])
    for entry, passing in zip(entries.tolist(), passes):
        cover, clause = (
            (cover, clause | passing) if entry & 1 else (cover & clause, passing)
        )
    return cover & clause


def copy_draft(draft: Draft) -> Draft:
    """A copy that leaves free slots untouched, so that they take no memory."""
    slots = draft.order[: draft.length[0] + 1]

    def by_slot(array: np.ndarray) -> np.ndarray:
        copied = np.zeros(array.shape, array.dtype)
        copied[slots] = array[slots]
        return copied

    return Draft(
        draft.length.copy(),
        draft.order.copy(),
        by_slot(draft.rules),
        by_slot(draft.covers),
        by_slot(draft.counts),
        by_slot(draft.costs),
        by_slot(draft.losses),
        by_slot(draft.labels),
        draft.slot_of.copy(),
        draft.wrong.copy(),
    )


def make_scratch(data: Data, capacity: int, seed: int) -> Scratch:
    slots, classes, bins = capacity + 1, len(data.prior), int(data.first_bin[-1])
    return Scratch(
        np.array([seed % 2**64], np.uint64),
        np.empty_like(data.counted),
        np.empty_like(data.counted),
        np.empty_like(data.counted),
        np.zeros(2 * bins + 2),
        np.zeros(2 * bins + 4),
        np.zeros((slots, classes)),
        np.zeros(slots, bool),
        np.zeros((2, classes)),
        np.zeros(classes),
        np.zeros((2, 1 + MAX_ENTRIES), np.int32),
    )


@inner
def uniform(state: np.ndarray) -> float:
    """A random number strictly between 0 and 1, by SplitMix64."""
    state[0] += np.uint64(0x9E3779B97F4A7C15)
    mixed = state[0]
    mixed = (mixed ^ (mixed >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    mixed = (mixed ^ (mixed >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return (np.float64(mixed >> np.uint64(12)) + 0.5) / 2.0**52
