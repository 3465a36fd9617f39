"""Spots columns that should not be learned from, and ones too good to be true."""

import re

import numpy as np

from dlc.tables.table import Column

_IDENTIFIER = re.compile(
    r"(^|[\W_])(id|uuid|key|no|nr|num|number|index|row|serial|rownames)\W*$|^id[\W_]"
    r"|^(#|column_1|unnamed: 0)$|(?-i:[a-z]I[dD])$",
    re.IGNORECASE,
)
_ENOUGH_ROWS = 20  # in fewer, any column may have no repeats
_GLANCE = 128  # rows that clear nearly every column, before more are looked at


def reason_to_leave_out(column: Column, leading: bool) -> str | None:
    """Why a column is no use. A `leading` one is the first of a file's several."""
    values, kind = column.values, column.input.kind
    if values[0] == values[-1] or values[0] != values[0]:
        gaps = values != values if kind == "number" else values == -1
        if gaps.all():
            return "empty"
        if not (values[:_GLANCE] != values[0]).any() and (values == values[0]).all():
            return "constant"
    if len(values) < _ENOUGH_ROWS:
        return None
    if kind == "category" and len(column.levels) >= _ENOUGH_ROWS:
        unique = len(column.levels) > 0.9 * np.count_nonzero(values >= 0)
        return "an identifier" if unique else None
    if kind != "number":
        return None
    if _IDENTIFIER.search(column.input.name):
        whole = (values == np.floor(values)).all()
        if whole and len(np.unique(values)) > 0.9 * len(values):
            return "an identifier"
    counts_rows = leading and values[0] in (0, 1) and (np.diff(values) == 1).all()
    return "a row number" if counts_rows else None


class Giveaways:
    """Finds an input that by itself tells the label of (all but) every row."""

    def __init__(self, labels: np.ndarray, classes: int) -> None:
        self.labels, self.classes = labels, classes
        self.steps = [1 + len(labels) // rows for rows in (_GLANCE, 50_000)]
        rarer = len(labels) - np.bincount(labels).max()
        self.possible = rarer >= 10 and classes <= len(labels) // 10
        self.tolerance = 0.01 * rarer / len(labels)  # 1% of always guessing's errors

    def found_in(self, column: Column) -> bool:
        if not self.possible or column.input.kind == "text":
            return False
        if 5 * len(column.levels) > len(self.labels):
            return False
        return all(self._fits(column, step) for step in self.steps)

    def _fits(self, column: Column, step: int) -> bool:
        values, labels = column.values[::step], self.labels[::step]
        allowed = self.tolerance * len(values) + (step == self.steps[0] > 1)
        order = values.argsort(kind="stable")
        values, labels = values[order], labels[order]
        changes = labels[1:] != labels[:-1]
        if column.input.kind == "number":
            if np.count_nonzero(changes) >= self.classes + 2 * allowed:
                return False
            changes &= (values[1:] == values[:-1]) | np.isnan(values[:-1])
        else:
            changes &= values[1:] == values[:-1]
        return bool(np.count_nonzero(changes) <= 2 * allowed)
