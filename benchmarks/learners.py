"""dlc beside its peers: accuracy, size and training time, by 5-fold cross-validation.

python -m benchmarks.learners [DATA_FOLDER] [--only dlc JRip] [--plot FILE]
"""

import argparse
import logging
import math
import sys
import warnings
from functools import partial

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from sklearn.metrics import roc_auc_score
from threadpoolctl import threadpool_limits

from benchmarks.contestants import CONTESTANTS, Contestant, Fit, fit_dlc
from benchmarks.data import FOLDS, LABEL, folds, load_tables

LARGE = 4000  # rows
C50_ROWS = 15_000  # above this, c50py would take longer than all the others together
HALF = "dlc, half of JRip's size"


def cross_validate(contestant: Contestant, table: pd.DataFrame) -> dict[str, float]:
    fold = folds(table[LABEL])
    results = []
    for k in range(FOLDS):
        test = table[fold == k]
        results.append(_figures(contestant(table[fold != k], test), test[LABEL]))
    return dict(pd.DataFrame(results, dtype=float).mean())


def _figures(fit: Fit, truth: pd.Series) -> dict[str, float | None]:
    right = truth == fit.predictions
    figures = {
        "accuracy": 100 * right.mean(),
        "balanced": 100 * right.groupby(truth).mean().mean(),
        "conditions": fit.conditions,
        "seconds": fit.seconds,
        "log loss": None,
        "AUC": None,
    }
    if fit.probabilities is not None:
        present = sorted(set(truth))
        chances = fit.probabilities.reindex(columns=present, fill_value=0.0)
        given = chances.to_numpy()[
            truth.to_numpy()[:, None] == np.array(present, object)
        ]
        # The floor keeps one confident miss by a tree from outweighing all else.
        figures["log loss"] = -np.log(given.clip(1e-3)).mean()
        figures["AUC"] = np.mean(
            [roc_auc_score(truth == k, chances[k]) for k in present]
        )
    return figures


def measure(tables: dict[str, pd.DataFrame], names: list[str]) -> pd.DataFrame:
    """A row for each table and learner."""
    rows = {}
    for name in names:
        # Compiles dlc's kernels and lets the JVM optimise, before anything is timed.
        for table in sorted(tables.values(), key=len)[:12]:
            CONTESTANTS[name](table, table)
    for title, table in tables.items():
        print(title, file=sys.stderr)
        for name in names:
            if name == "c50py" and len(table) > C50_ROWS:
                continue
            rows[title, name] = cross_validate(CONTESTANTS[name], table)
        if {"dlc", "JRip"} <= set(names):
            half = math.ceil(rows[title, "JRip"]["conditions"] / 2)
            rows[title, HALF] = cross_validate(
                partial(fit_dlc, max_conditions=half), table
            )
    return pd.DataFrame.from_dict(rows, orient="index")


def geometric_mean(values: pd.Series) -> float:
    return float(np.exp(np.log(values).mean()))


def summarise(results: pd.DataFrame, large: list[str]) -> pd.DataFrame:
    rows = {}
    for name, of_learner in results.groupby(level=1, sort=False):
        if len(of_learner) < len(results.index.levels[0]):
            continue  # a mean over fewer tables would not compare
        is_large = of_learner.index.get_level_values(0).isin(large)
        rows[name] = {
            **of_learner[["accuracy", "balanced", "log loss", "AUC"]].mean(),
            "conditions": geometric_mean(of_learner["conditions"].clip(lower=1)),
            "ms, large tables": 1000 * geometric_mean(of_learner["seconds"][is_large]),
            "ms, the rest": 1000 * geometric_mean(of_learner["seconds"][~is_large]),
        }
    return pd.DataFrame.from_dict(rows, orient="index")


def markdown(frame: pd.DataFrame) -> str:
    def cell(column: str, value: float) -> str:
        digits = 3 if column in ("log loss", "AUC") else 1
        return "" if math.isnan(value) else f"{value:,.{digits}f}"

    lines = [["", *frame.columns], ["---", *["---:"] * len(frame.columns)]]
    for name, row in frame.iterrows():
        lines.append([name, *(cell(column, value) for column, value in row.items())])
    return "".join(f"| {' | '.join(line)} |\n" for line in lines)


def plot(summary: pd.DataFrame, path: str) -> None:
    figure = Figure(figsize=(7, 4), layout="constrained")
    axes = figure.subplots()
    for name, row in summary.iterrows():
        point = (row["conditions"], row["accuracy"])
        if math.isnan(point[0]):
            axes.axhline(point[1], color="gray", linestyle=":")
            place = (0.99 - 0.15 * len(axes.lines[1:]), point[1])
            across = axes.get_yaxis_transform()
            axes.text(*place, name, transform=across, ha="right", va="bottom")
        else:
            axes.scatter(*point, color="crimson" if name.startswith("dlc") else "gray")
            axes.annotate(name, point, (6, -10), textcoords="offset points")
    axes.set(
        xscale="log", xlabel="conditions (geometric mean)", ylabel="mean accuracy, %"
    )
    axes.xaxis.set_major_formatter("{x:g}")
    axes.margins(0.15)
    figure.savefig(path, dpi=110)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", nargs="?")
    parser.add_argument(
        "--only", nargs="+", choices=CONTESTANTS, default=[*CONTESTANTS]
    )
    parser.add_argument("--plot", default="accuracy-against-size.png")
    arguments = parser.parse_args()
    logging.disable(logging.WARNING)
    warnings.simplefilter("ignore")
    tables = load_tables(arguments.folder)
    with threadpool_limits(1):
        results = measure(tables, arguments.only)
    summary = summarise(results, [name for name in tables if len(tables[name]) > LARGE])
    print(markdown(summary))
    results["milliseconds"] = 1000 * results["seconds"]
    for figure in ("accuracy", "conditions", "milliseconds"):
        by_table = (
            results[figure].unstack()[results.index.unique(1)].dropna(axis=1, how="all")
        )
        print(f"{figure}:\n\n{markdown(by_table)}")
    plot(summary, arguments.plot)


if __name__ == "__main__":
    main()
