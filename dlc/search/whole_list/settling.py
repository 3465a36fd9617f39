"""Moving each threshold of a finished list to its best exact place.

The search sees only the cuts between bins. Here each comparison is looked at again on
the raw values of the rows that it alone decides. It goes to the middle of the best gap
between those rows, which leaves the widest margin.
"""

from collections import defaultdict

import numpy as np

from dlc.rules.ir import Compare
from dlc.search.binning import recut
from dlc.search.bitsets import pack, unpack
from dlc.search.literals import Literals, literals_of
from dlc.search.thresholds import cut_test
from dlc.search.whole_list.state import ELSE, Data, Draft, cover_of, entries_of
from dlc.tables.table import Table

Gap = tuple[float, float]  # two neighbouring training values


def settle(
    table: Table, literals: Literals, data: Data, draft: Draft
) -> tuple[Literals, list[np.ndarray]] | None:
    """Literals with just the exact cuts, and the list's rules as entries over them.

    None if the list has no threshold.
    """
    slots = draft.order[: draft.length[0]]
    rules = [entries_of(draft, slot) for slot in slots]
    tests = [list(map(literals.test, (rule >> 1).tolist())) for rule in rules]
    if not any(isinstance(test, Compare) for rule in tests for test in rule):
        return None
    taken = np.bitwise_or.accumulate(draft.covers[slots], axis=0)
    # From last rule to first, so that it is known what a miss leads to.
    loss_below = draft.losses[ELSE].take(data.classes)
    cuts: dict[str, set[Gap]] = defaultdict(set)
    distinct: dict[str, np.ndarray] = {}
    for position in reversed(range(len(slots))):
        entries, losses = rules[position], draft.losses[slots[position]]
        reach = ~taken[position - 1] if position else data.counted
        passes = data.passes[entries >> 1]
        for entry, test in enumerate(tests[position]):
            if not isinstance(test, Compare):
                continue
            values, low_side = table.columns[test.input].values, "<" in test.operator
            if test.input not in distinct:
                distinct[test.input] = np.unique(values[~np.isnan(values)])
            passes[entry] = 0
            regardless = cover_of(entries, passes)
            passes[entry] = data.counted
            decided = reach & cover_of(entries, passes) & ~regardless
            rows = unpack(decided, table.rows).nonzero()[0]
            saved = loss_below[rows] - losses.take(data.classes[rows])
            gains = saved * data.weights[rows]
            span = _best_span(values[rows], gains if low_side else -gains)
            span = span or literals.gap(entries[entry] >> 1)
            below, above = _middle_gap(distinct[test.input], *span)
            cuts[test.input].add((below, above))
            tests[position][entry] = cut_test(test.input, below, above, low_side)
            passes[entry] = pack(values <= below if low_side else values >= above)
        rows = unpack(cover_of(entries, passes), table.rows).nonzero()[0]
        loss_below[rows] = losses.take(data.classes[rows])
    used = np.unique(literals.feature[np.concatenate(rules) >> 1])
    features = [
        recut(f, table.columns[f.input], cuts[f.input]) if f.kind == "number" else f
        for f in map(literals.features.__getitem__, used)
    ]
    exact = literals_of(features, table.rows, literals.negation)
    index = {exact.test(literal): literal for literal in range(len(exact))}
    return exact, [
        2 * np.array([index[test] for test in rule_tests]) + (entries & 1)
        for entries, rule_tests in zip(rules, tests)
    ]


def _best_span(values: np.ndarray, gains: np.ndarray) -> Gap | None:
    """The neighbours among `values` such that those up to the first gain most."""
    order = values.argsort()[: np.count_nonzero(values == values)]  # gaps sort last
    values = values[order]
    steps = (values[1:] != values[:-1]).nonzero()[0]
    if not len(steps):
        return None
    step = steps[gains[order].cumsum()[steps].argmax()]
    return float(values[step]), float(values[step + 1])


def _middle_gap(distinct: np.ndarray, low: float, high: float) -> Gap:
    """Of the gaps between all the training values from `low` to `high`, the central."""
    places = np.array([low, low / 2 + high / 2, high], distinct.dtype)
    first, middle, last = distinct.searchsorted(places).tolist()
    cut = min(max(middle, first + 1), last)
    return float(distinct[cut - 1]), float(distinct[cut])
