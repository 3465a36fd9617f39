"""How well a recipe does on rows that it has not seen, at one size or at many."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from dlc.api.fitting import Recipe, finish, learn_rules
from dlc.errors import DlcError
from dlc.parallel import map_jobs
from dlc.rules.ir import RuleFile
from dlc.scoring.counting import Tallies, tally
from dlc.scoring.metrics import Evaluation, evaluate
from dlc.search.folds import deal_folds
from dlc.tables.table import Dataset

FOLDS = 5
_CROSS_VALIDATED = 10_000  # rows times targets; above this, one fold is precise enough
_FRONTIER_STEPS = 8


class Estimate(NamedTuple):
    evaluation: Evaluation
    method: str


class FrontierPoint(NamedTuple):
    max_conditions: int | None  # None: the size that the learner chose
    file: RuleFile
    evaluation: Evaluation


def fit(dataset: Dataset, recipe: Recipe) -> RuleFile:
    file = learn_rules(dataset, recipe)
    return finish(file, tally(file, dataset), dataset, recipe)


def estimate(dataset: Dataset, recipe: Recipe) -> Estimate:
    """Repeat the whole fit without some of the rows, and score it on those."""
    options = recipe.learning
    fold_of = deal_folds(dataset.answers[0].codes, dataset.groups, FOLDS, options.seed)
    folds = np.unique(fold_of).tolist()
    if len(folds) < 2:
        units = "rows" if dataset.groups is None else "groups"
        raise DlcError(f"it takes at least two {units} to hold some out")
    method = f"{len(folds)}-fold cross-validation"
    if dataset.table.rows * len(dataset.answers) > _CROSS_VALIDATED:
        folds, method = folds[:1], f"{(fold_of == folds[0]).sum():,} held-out rows"

    def scored(fold: int) -> tuple[RuleFile, Tallies]:
        file = fit(dataset.take((fold_of != fold).nonzero()[0]), recipe)
        return file, tally(file, dataset.take((fold_of == fold).nonzero()[0]))

    results = map_jobs(scored, folds, options.threads, "estimating accuracy")
    whole_groups = "" if dataset.groups is None else ", with groups kept whole"
    return Estimate(evaluate(results), method + whole_groups)


def frontier(
    dataset: Dataset, recipe: Recipe, chosen: RuleFile, known: Estimate | None = None
) -> list[FrontierPoint]:
    """Fits under a ladder of limits on conditions, up to the size of `chosen`.

    `known` is the estimate for that size, if it has been made already.
    """
    least = (
        max((t.conditions for t in recipe.keep.targets), default=0)
        if recipe.keep
        else 0
    )
    room = max(target.conditions for target in chosen.targets) - least
    ladder = np.geomspace(1, max(room, 1), _FRONTIER_STEPS).round().astype(int).tolist()
    limits = [least + step for step in sorted(set(ladder)) if step < room]

    def point(limit: int | None) -> FrontierPoint:
        if limit is None:
            return FrontierPoint(
                None, chosen, (known or estimate(dataset, recipe)).evaluation
            )
        limited = replace(
            recipe, learning=replace(recipe.learning, max_conditions=limit)
        )
        return FrontierPoint(
            limit, fit(dataset, limited), estimate(dataset, limited).evaluation
        )

    return map_jobs(point, [*limits, None], recipe.learning.threads, "trying sizes")
