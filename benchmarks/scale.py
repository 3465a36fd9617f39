"""Training on a million rows beside one LightGBM tree, on ten million from Parquet, and cold.

python -m benchmarks.scale
"""

import logging
import tempfile
from functools import partial
from pathlib import Path

import lightgbm
import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
from sklearn.datasets import make_classification

import dlc
from benchmarks.contestants import timed
from benchmarks.processes import DLC, measure

ROWS, TEST_ROWS = 1_000_000, 200_000


def made_up(rows: int, seed: int) -> tuple[np.ndarray, np.ndarray]:
    return make_classification(
        rows, 20, n_informative=8, flip_y=0.05, random_state=seed
    )


def columns(x: np.ndarray, y: np.ndarray) -> dict[str, np.ndarray]:
    return {**{f"x{i}": column for i, column in enumerate(x.T)}, "y": y}


def one_tree(x: np.ndarray, y: np.ndarray, threads: int) -> lightgbm.Booster:
    settings = {
        "objective": "binary",
        "num_leaves": 64,
        "learning_rate": 1,
        "verbose": -1,
    }
    return lightgbm.train(
        {**settings, "num_threads": threads}, lightgbm.Dataset(x, y), 1
    )


def beside_lightgbm() -> None:
    print(
        "| data seed | threads | dlc s | LightGBM s | ratio | dlc % | LightGBM % | conditions |"
    )
    print("|---:" * 8 + "|")
    for seed in (0, 2, 3):
        x, y = made_up(ROWS + TEST_ROWS, seed)
        train, test = columns(x[:ROWS], y[:ROWS]), columns(x[ROWS:], y[ROWS:])
        dlc.train(test).predict(train)  # loads the kernels
        for threads in (1, 2):
            model, ours = timed(partial(dlc.train, train, threads=threads))
            tree, theirs = timed(partial(one_tree, x[:ROWS], y[:ROWS], threads))
            answers = model.predict(test), np.asarray(tree.predict(x[ROWS:])) > 0.5
            accuracies = " | ".join(
                f"{100 * np.mean(a == y[ROWS:]):.1f}" for a in answers
            )
            print(
                f"| {seed} | {threads} | {ours:.2f} | {theirs:.2f} | {theirs / ours:.1f} "
                f"| {accuracies} | {model.file.conditions} |"
            )


def from_the_command(folder: Path) -> None:
    large, small = folder / "large.parquet", folder / "small.parquet"
    table = pa.table(columns(*made_up(10 * ROWS, 0)))
    pq.write_table(table, large)
    pq.write_table(table.slice(0, 1000), small)
    del table
    cache = {"NUMBA_CACHE_DIR": str(folder / "kernels")}
    cold, warm = (measure([*DLC, "train", small], cache) for _ in range(2))
    print(f"\nfirst-run compilation: {cold.seconds - warm.seconds:.1f} s")
    cost = measure([*DLC, "train", large])
    print(
        f"10,000,000 x 20 from Parquet: {cost.seconds:.1f} s, {cost.megabytes:,.0f} MB"
    )


if __name__ == "__main__":
    logging.disable(logging.WARNING)
    beside_lightgbm()
    with tempfile.TemporaryDirectory() as scratch:
        from_the_command(Path(scratch))
