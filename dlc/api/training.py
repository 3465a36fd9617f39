"""`dlc.train`: read the data, learn the rules, and count them on every row."""

from dataclasses import dataclass, replace
from typing import Any, NamedTuple

from dlc.api import keeping
from dlc.api.fitting import Recipe, finish, learn_rules
from dlc.api.keywords import split_options
from dlc.api.model import Model, load
from dlc.api.weighting import ClassWeight
from dlc.files import PathLike
from dlc.learners.options import LearnOptions
from dlc.rules.ir import RuleFile
from dlc.scoring.counting import Tallies, tally, tally_batches
from dlc.tables.batches import read_datasets
from dlc.tables.options import ReadOptions, Roles
from dlc.tables.source import open_source
from dlc.tables.table import Dataset
from dlc.tables.training import read_training


class Trained(NamedTuple):
    file: RuleFile
    tallies: Tallies  # over all the rows, before class weights
    dataset: Dataset  # what was learned from: all the rows, or a sample


@dataclass(frozen=True)
class _Finishing:
    class_weight: ClassWeight = None
    min_confidence: float | None = None
    keep: Model | PathLike | None = None


def train(data: Any = None, label: str | None = None, **options: Any) -> Model:
    """Learn a decision list that predicts the column `label`: by default, the last.

    `data` is a path, a pandas, polars or Spark frame, an Arrow table, or a dict of
    columns. The options are those of `dlc train`, with `_` for `-`.
    """
    learning, extra, roles, reading = split_options(
        {**options, "label": label}, LearnOptions, _Finishing, Roles, ReadOptions
    )
    kept = extra.keep
    if kept is not None:
        kept = (kept if isinstance(kept, Model) else load(kept)).file
    recipe = Recipe(learning, extra.class_weight, extra.min_confidence, kept)
    return Model(train_file(data, recipe, roles, reading).file)


def train_file(
    data: Any, recipe: Recipe, roles: Roles, reading: ReadOptions
) -> Trained:
    seed, kept = recipe.learning.seed, recipe.keep
    if kept and kept.multilabel:
        roles = replace(roles, multi_label=roles.multi_label or kept.separator)
    elif kept and roles.label is None:
        roles = replace(roles, label=kept.targets[0].name)
    frame, sample_roles = None, roles
    if type(data).__module__.startswith("pyspark."):
        from dlc.api import spark

        frame = data
        data, weight = spark.sample_frame(frame, roles, seed)
        sample_roles = replace(roles, weight=weight)
    with open_source(data, reading) as source:
        read = read_training(
            source, sample_roles, seed, kept.used_inputs if kept else ()
        )
        dataset = keeping.with_kept_labels(read.dataset, kept) if kept else read.dataset
        file = learn_rules(dataset, recipe)
        if frame is not None:
            tallies = spark.tally_frame(frame, file, roles)
        elif read.total_rows > dataset.table.rows:
            tallies, _ = tally_batches(file, read_datasets(source, file, roles))
        else:
            tallies = tally(file, dataset)
    return Trained(finish(file, tallies, dataset, recipe), tallies, dataset)
