"""Lin's experiment (1996): BruteDL's default strategies when training rows are few.

Each trial shuffles a table, tests on its last 30% and trains on its first 10% to 70%.
"""

import argparse
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from benchmarks.data import load_tables
from benchmarks.strategy_trials import print_table, problem_of, remembered, trial
from dlc.learners.registry import STRATEGIES
from dlc.search.problem import Problem

MOST_ROWS = 1_000
PERCENTS = range(10, 71, 10)
TRIALS = 25


def trials(table: str, problem: Problem, percent: int) -> list[dict[str, Any]]:
    records = []
    for seed in range(TRIALS):
        order = np.random.default_rng(seed).permutation(problem.table.rows)
        train = problem.take(order[: len(order) * percent // 100])
        test = problem.take(order[len(order) * 70 // 100 :])
        where = {"table": table, "training %": percent, "trial": seed}
        records += [where | record for record in trial("brutedl", train, test)]
    return records


def summarise(records: pd.DataFrame) -> None:
    keys = ["table", "training %"]
    each = records.pivot(index=[*keys, "trial"], columns="strategy", values="accuracy")
    means = each.groupby(keys).mean()[list(STRATEGIES)]
    means.insert(0, "unmatched %", records.groupby(keys).unmatched.mean())
    print_table(means.groupby("training %").mean())
    gain = (each["osr"] - each["uncovered"]).groupby(keys)
    means["osr less uncovered"] = [
        f"{mean:+.1f} ± {2 * error:.1f}" for mean, error in zip(gain.mean(), gain.sem())
    ]
    for percent in (PERCENTS[0], PERCENTS[-1]):
        print(f"{percent}% for training\n")
        print_table(means.xs(percent, level="training %"))


def plot(records: pd.DataFrame, path: Path) -> None:
    from matplotlib.figure import Figure

    tables = records.groupby("table")
    rows = -(-len(tables) // 4)
    figure = Figure(figsize=(11, 2.5 * rows + 0.8), layout="constrained")
    for position, (table, part) in enumerate(tables, 1):
        axes = figure.add_subplot(rows, 4, position, title=table, xticks=PERCENTS)
        means = part.pivot_table("accuracy", "training %", "strategy")
        for strategy, marker in zip(STRATEGIES, "sDo^x"):
            axes.plot(means[strategy], marker=marker, ms=4, lw=1.2, label=strategy)
        axes.grid(alpha=0.25)
    figure.legend(
        *axes.get_legend_handles_labels(), loc="outside upper center", ncols=5
    )
    figure.supxlabel("rows used for training (%)")
    figure.supylabel(f"test accuracy (%), mean of {TRIALS} trials")
    figure.savefig(path, dpi=90)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", nargs="?", help="CSV files, label last")
    parser.add_argument("--plot", type=Path, help="draw the curves in this file")
    parser.add_argument(
        "--resume", type=Path, help="keep finished trials in this folder"
    )
    arguments = parser.parse_args()
    records = []
    for table, rows in load_tables(arguments.folder).items():
        if len(rows) <= MOST_ROWS:
            problem = problem_of(rows)
            for percent in PERCENTS:
                compute = partial(trials, table, problem, percent)
                records += remembered(
                    arguments.resume, f"lin-{table}-{percent}", compute
                )
    summarise(pd.DataFrame(records))
    if arguments.plot:
        plot(pd.DataFrame(records), arguments.plot)


if __name__ == "__main__":
    main()
