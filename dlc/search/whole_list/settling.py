"""From a finished draft to rules, with each threshold moved to its best exact place.

The search sees only the cuts between bins. Here each comparison is looked at again on
the raw values of the rows that it alone decides. It goes to the middle of the best gap
between those rows, which leaves the widest margin.
"""

import numpy as np

from dlc.rules.ir import Clause, Compare, Rule, Test
from dlc.search.bitsets import pack, unpack
from dlc.search.literals import Literals, tidy
from dlc.search.thresholds import cut_test
from dlc.search.whole_list.state import ELSE, Data, Draft
from dlc.tables.table import Table


def written_rules(
    table: Table, literals: Literals, data: Data, draft: Draft
) -> tuple[Rule, ...]:
    slots = draft.order[: draft.length[0]]
    taken = np.bitwise_or.accumulate(draft.covers[slots], axis=0)
    settler = _Settler(table, literals, data, draft)
    rules = [Rule((), int(draft.labels[ELSE]))]
    for position in reversed(range(len(slots))):
        reach = data.counted & ~taken[position - 1] if position else data.counted
        clauses = settler.settle(slots[position], reach)
        rules.append(Rule(clauses, int(draft.labels[slots[position]])))
    return tuple(reversed(rules))


class _Settler:
    """Takes the rules from last to first, so that it knows what a miss leads to."""

    def __init__(
        self, table: Table, literals: Literals, data: Data, draft: Draft
    ) -> None:
        self.table, self.literals, self.data, self.draft = table, literals, data, draft
        self.loss_below = draft.losses[ELSE].take(data.classes)
        self.distinct: dict[str, np.ndarray] = {}

    def settle(self, slot: int, reach: np.ndarray) -> tuple[Clause, ...]:
        rule = self.draft.rules[slot]
        entries = rule[1 : 1 + rule[0]]
        tests = [self.literals.test(literal) for literal in (entries >> 1).tolist()]
        starts = np.flatnonzero(~entries & 1)
        bounds = list(zip(starts.tolist(), [*starts[1:].tolist(), len(entries)]))
        passes = self.data.passes[entries >> 1]

        def cover() -> np.ndarray:
            return np.bitwise_and.reduce(np.bitwise_or.reduceat(passes, starts))

        for entry, test in enumerate(tests):
            if isinstance(test, Compare):
                passing = passes[entry].copy()
                passes[entry] = 0
                regardless = cover()
                passes[entry] = self.data.counted
                decided = self._rows(reach & cover() & ~regardless)
                tests[entry], passes[entry] = self._moved(test, slot, decided) or (
                    test,
                    passing,
                )
        rows = self._rows(cover())
        self.loss_below[rows] = self.draft.losses[slot].take(self.data.classes[rows])
        return tidy(tuple(tests[start:end]) for start, end in bounds)

    def _rows(self, bits: np.ndarray) -> np.ndarray:
        return unpack(bits, self.table.rows).nonzero()[0]

    def _moved(
        self, test: Compare, slot: int, rows: np.ndarray
    ) -> tuple[Test, np.ndarray] | None:
        """The test at its best place for these rows, and all the rows that pass it."""
        column = self.table.columns[test.input].values
        low_side = test.operator in ("<", "<=")
        rows = rows[~np.isnan(column[rows])]
        rows = rows[column[rows].argsort()]
        values = column[rows]
        gaps = (values[1:] != values[:-1]).nonzero()[0]
        if not len(gaps):
            return None
        losses = self.draft.losses[slot].take(self.data.classes[rows])
        gains = ((self.loss_below[rows] - losses) * self.data.weights[rows]).cumsum()
        gap = gaps[gains[gaps].argmax() if low_side else gains[gaps].argmin()]
        if test.input not in self.distinct:
            self.distinct[test.input] = np.unique(column[~np.isnan(column)])
        distinct = self.distinct[test.input]
        # Other rows have values inside the gap: cut between the two nearest its middle.
        low, high = distinct.searchsorted(values[gap : gap + 2]).tolist()
        middle = float(values[gap]) / 2 + float(values[gap + 1]) / 2
        cut = min(
            max(int(distinct.searchsorted(distinct.dtype.type(middle))), low + 1), high
        )
        below, above = distinct[cut - 1], distinct[cut]
        passing = column <= below if low_side else column >= above
        return cut_test(test.input, below, above, low_side), pack(passing)
