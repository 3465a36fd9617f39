"""One fit of a learner, scored under each default strategy; shared by two benchmarks."""

import json
import logging
from collections.abc import Callable
from importlib import import_module
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from benchmarks.data import LABEL
from dlc.errors import DlcError
from dlc.learners.defaults import apply_default
from dlc.learners.options import LearnOptions
from dlc.learners.registry import STRATEGIES
from dlc.scoring.batch import fired_rules
from dlc.search.problem import Problem
from dlc.tables.options import ReadOptions, Roles
from dlc.tables.source import open_source
from dlc.tables.training import read_training


def problem_of(rows: pd.DataFrame) -> Problem:
    logging.getLogger("dlc").setLevel(logging.ERROR)
    with open_source(rows, ReadOptions()) as source:
        dataset = read_training(source, Roles(label=LABEL)).dataset
    (answers,) = dataset.answers
    weights = np.ones(dataset.table.rows)
    return Problem(dataset.table, answers.codes, len(answers.labels), weights)


def trial(learner: str, train: Problem, test: Problem) -> list[dict[str, Any]]:
    """A record for each strategy; none for what was refused."""
    options = LearnOptions(learner, threads=1)
    try:
        learned = import_module(f"dlc.learners.{learner}").learn(train, options)
    except DlcError:
        return []
    records = []
    for strategy in STRATEGIES:
        try:
            rules = apply_default(strategy, learned, train, options)
        except DlcError:
            continue
        fired = fired_rules(train.as_file(rules[:-1]), test.table)[0]
        answers = np.array([rule.outcome for rule in rules])[fired]
        records.append(
            {
                "strategy": strategy,
                "accuracy": 100 * np.mean(answers == test.codes),
                "unmatched": 100 * np.mean(fired >= len(learned) - 1),
                "conditions": sum(rule.conditions for rule in rules),
            }
        )
    return records


def remembered(folder: Path | None, name: str, compute: Callable[[], list]) -> list:
    """The records from an earlier, perhaps interrupted run if the folder has them."""
    if folder is None:
        return compute()
    path = folder / f"{name}.json"
    if not path.exists():
        folder.mkdir(parents=True, exist_ok=True)
        path.write_text(json.dumps(compute()))
    return json.loads(path.read_text())


def print_table(frame: pd.DataFrame) -> None:
    """Markdown, with one decimal."""
    frame = frame.reset_index()
    print("| " + " | ".join(map(str, frame.columns)) + " |")
    print("|---" * len(frame.columns) + "|")
    for row in frame.itertuples(index=False):
        cells = (
            f"{cell:.1f}" if isinstance(cell, float) else str(cell) for cell in row
        )
        print("| " + " | ".join(cells).replace("nan", "-") + " |")
    print()
