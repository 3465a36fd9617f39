"""Reviewing a rule file: what logic alone shows, and then what data shows."""

from typing import Any

from dlc.logic.review import analyse
from dlc.logic.rows import only
from dlc.report.review import Review, by_data, by_logic
from dlc.rules.ir import RuleFile
from dlc.tables.options import ReadOptions, Roles


def check(
    file: RuleFile,
    data: Any = None,
    roles: Roles | None = None,
    reading: ReadOptions | None = None,
    class_weight: Any = None,
) -> Review:
    found = [list(by_logic(t, analyse(only(file, t)))) for t in file.targets]
    if (reading or ReadOptions()).has_rows(data):
        tallies = _tallies(file, data, roles, reading, class_weight)
        for target, findings, (in_place, alone) in zip(file.targets, found, tallies):
            findings += list(by_data(target, in_place, alone, findings))
    ordered = (f for findings in found for f in sorted(findings, key=lambda f: f.rule))
    return Review(file, tuple(ordered))


def _tallies(
    file: RuleFile,
    data: Any,
    roles: Roles | None,
    reading: ReadOptions | None,
    class_weight: Any,
) -> list[tuple[list[list[float]], list[list[float]]]]:
    """For each target, each rule's label counts in its place, and as the first rule."""

    import numpy as np

    from dlc.api.weighting import class_weights
    from dlc.scoring.counting import tally, tally_alone, tally_batches
    from dlc.tables.batches import read_datasets
    from dlc.tables.source import open_source

    def both(file: RuleFile, batch: Any) -> list[np.ndarray]:
        return list(map(np.vstack, zip(tally(file, batch), tally_alone(file, batch))))

    with open_source(data, reading) as source:
        totals, _ = tally_batches(file, read_datasets(source, file, roles), both)
    weighted = []
    for target, total in zip(file.targets, totals):
        in_place, alone = np.split(total, 2)
        known = len(target.labels)
        weights = class_weights(
            class_weight, target.labels, in_place[:, :known].sum(axis=0)
        )
        for counts in (in_place, alone):
            counts[:, :known] *= weights
        weighted.append((in_place.tolist(), alone.tolist()))
    return weighted
