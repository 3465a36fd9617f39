"""Class weights: how many rows a row of each label counts for."""

import math
from collections.abc import Mapping

import numpy as np

from dlc.errors import DlcError, suggestion
from dlc.rules.ir import Label
from dlc.rules.values import as_text
from dlc.tables.table import Answers

ClassWeight = str | Mapping[Label, float] | None


def class_weights(
    asked: ClassWeight, answers: Answers, row_weights: np.ndarray | None
) -> np.ndarray:
    """One weight for each of the labels."""
    weights = np.ones(len(answers.labels))
    if asked == "balanced":
        totals = np.bincount(answers.codes, row_weights, len(weights))
        present = totals > 0
        weights[present] = totals.sum() / present.sum() / totals[present]
    elif isinstance(asked, Mapping):
        names = {as_text(label): index for index, label in enumerate(answers.labels)}
        for label, weight in asked.items():
            name = as_text(label)
            if name not in names:
                hint = suggestion(name, names)
                raise DlcError(f'--class-weight: no label is "{name}"{hint}')
            weights[names[name]] = _positive(name, weight)
    elif asked is not None:
        raise DlcError("--class-weight takes balanced, or labels with weights: yes=5")
    return weights


def _positive(label: str, weight: float) -> float:
    try:
        number = float(weight)
    except (TypeError, ValueError):
        number = math.nan
    if not 0 < number <= 1e9:
        raise DlcError(
            f'--class-weight: the weight of "{label}" is {weight}; '
            "give a number above 0 and up to 1e9"
        )
    return number
