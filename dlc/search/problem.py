"""What a learner is given: a table and the class of each row, for one target."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from dlc.rules.ir import Rule, RuleFile, Target
from dlc.tables.table import Column, Table


@dataclass(frozen=True, eq=False)
class Problem:
    table: Table
    codes: np.ndarray  # int32, each row's class: an index into the target's labels
    classes: int  # some may have no row
    weights: np.ndarray  # float64, positive, with a mean of 1
    groups: np.ndarray | None = None  # rows of one group are not independent
    paid_inputs: frozenset[str] = frozenset()  # count towards a limit, used or not

    def columns(self) -> list[Column]:
        """The columns by name, so that their order in the file decides nothing."""
        names = sorted(self.table.columns, key=lambda name: (name.casefold(), name))
        return [self.table.columns[name] for name in names]

    def class_weights(self) -> np.ndarray:
        return np.bincount(self.codes, self.weights, self.classes)

    def commonest(self) -> Rule:
        """An `else` that gives the commonest class."""
        return Rule((), int(self.class_weights().argmax()))

    def as_file(self, rules: Sequence[Rule]) -> RuleFile:
        """Rules for this problem, closed by an `else`, in the form that scoring takes."""
        target = Target("", tuple(range(self.classes)), (*rules, Rule((), None)))
        return RuleFile(self.table.inputs, (target,))

    def take(self, rows: np.ndarray) -> "Problem":
        groups = None if self.groups is None else self.groups[rows]
        weights = self.weights[rows]
        return replace(
            self,
            table=self.table.take(rows),
            codes=self.codes[rows],
            weights=weights / weights.mean() if len(rows) else weights,
            groups=groups,
        )
