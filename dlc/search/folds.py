"""Dealing rows into folds, for judging a list on rows that it was not fitted to."""

import numpy as np


def deal_folds(
    codes: np.ndarray, groups: np.ndarray | None, folds: int, seed: int
) -> np.ndarray:
    """Each row's fold. Classes are spread evenly, and a group is never split."""
    random = np.random.default_rng(seed)
    unit_of = None
    if groups is not None:
        _, first_rows, unit_of = np.unique(
            groups, return_index=True, return_inverse=True
        )
        codes = codes[first_rows]
    order = random.permutation(len(codes))
    order = order[codes[order].argsort(kind="stable")]
    fold = np.empty(len(codes), np.intp)
    fold[order] = np.arange(len(codes)) % folds
    return fold if unit_of is None else fold[unit_of]
