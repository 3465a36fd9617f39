"""Tallies: the rows (or their weight) of each true label that each rule decides.

A list gives one answer per rule, so its tallies hold all that any metric needs, and
tallies of separate batches simply add up.
"""

from collections.abc import Iterable, Sequence
from dataclasses import replace

import numpy as np

from dlc.rules.ir import Label, Rule, RuleFile, Target
from dlc.scoring.batch import fired_rules
from dlc.tables.table import Dataset

# For each target, shape (rules, labels). Labels that the file lacks come after its own.
Tallies = Sequence[np.ndarray]


def tally(file: RuleFile, dataset: Dataset) -> list[np.ndarray]:
    tallies = []
    fired = fired_rules(file, dataset.table)
    for target, positions, answers in zip(file.targets, fired, dataset.answers):
        rules, labels = len(target.rules), len(answers.labels)
        cells = positions.astype(np.intp) * labels + answers.codes
        counts = np.bincount(cells, dataset.weights, rules * labels)
        tallies.append(counts.reshape(rules, labels).astype(float))
    return tallies


def tally_batches(
    file: RuleFile, batches: Iterable[Dataset]
) -> tuple[list[np.ndarray], tuple[Label, ...]]:
    """The tallies of all batches together, and the labels met that the file lacks."""
    totals = [np.zeros((len(t.rules), len(t.labels))) for t in file.targets]
    unknown: tuple[Label, ...] = ()
    for batch in batches:
        totals = [
            widened(total, part.shape[1]) + part
            for total, part in zip(totals, tally(file, batch))
        ]
        unknown = batch.answers[0].labels[len(file.targets[0].labels) :]
    return totals, unknown


def widened(cells: np.ndarray, labels: int) -> np.ndarray:
    """`cells` with columns of zeros added, up to the given number of labels."""
    missing = labels - cells.shape[1]
    return np.pad(cells, ((0, 0), (0, missing))) if missing else cells


def with_counts(file: RuleFile, tallies: Tallies, relabel: bool = False) -> RuleFile:
    """The file with new counts; with `relabel`, each rule gives its likeliest label.

    A rule that abstains goes on abstaining, and a tie keeps the written label.
    """
    targets = (
        _recounted(target, counts, relabel)
        for target, counts in zip(file.targets, tallies)
    )
    return replace(file, targets=tuple(targets))


def _recounted(target: Target, tallied: np.ndarray, relabel: bool) -> Target:
    def recounted(rule: Rule, row: list[float]) -> Rule:
        counts, outcome = tuple(map(_tidy, row)), rule.outcome
        if relabel and outcome is not None and counts[outcome] < max(counts):
            outcome = counts.index(max(counts))
        return replace(rule, counts=counts, outcome=outcome)

    rows = tallied[:, : len(target.labels)].astype(float).tolist()
    return replace(target, rules=tuple(map(recounted, target.rules, rows)))


def _tidy(count: float) -> float:
    """A sum of weights without the noise that the order of addition leaves in it."""
    return count if count.is_integer() else float(f"{count:.10g}")
