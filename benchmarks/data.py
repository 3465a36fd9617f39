"""The benchmark tables, and the folds that every learner is scored on."""

from collections.abc import Iterable
from hashlib import sha256
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from sklearn import datasets

FOLDS = 5
LABEL = "class"


def load_tables(folder: str | Path | None) -> dict[str, pd.DataFrame]:
    """The CSV files in `folder` or `folder/tables`, label last; or scikit-learn's own."""
    if folder is None:
        names = ("breast_cancer", "digits", "iris", "wine")
        frames = {
            name: getattr(datasets, f"load_{name}")(as_frame=True).frame
            for name in names
        }
    else:
        paths = sorted(Path(folder).glob("tables/*.csv")) or sorted(
            Path(folder).glob("*.csv")
        )
        if not paths:
            raise SystemExit(f"{folder}: no CSV file here or in tables/")
        frames = {
            path.stem: pd.read_csv(path, keep_default_na=False, na_values=[""])
            for path in paths
        }
    return {
        name: frame.rename(columns={frame.columns[-1]: LABEL})
        for name, frame in frames.items()
    }


def folds(labels: Iterable[Any]) -> np.ndarray:
    """Each row's fold: a class's rows are dealt out in the order of their index's hash."""
    rows_of: dict[Any, list[int]] = {}
    for row, label in enumerate(labels):
        rows_of.setdefault(label, []).append(row)
    fold = np.empty(sum(map(len, rows_of.values())), int)
    for rows in rows_of.values():
        rows.sort(key=lambda row: sha256(str(row).encode()).hexdigest())
        fold[rows] = np.arange(len(rows)) % FOLDS
    return fold
