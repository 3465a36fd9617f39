"""Class weights: how many rows a row of each label counts for."""

import math
from collections.abc import Mapping, Sequence

import numpy as np

from dlc.errors import DlcError, suggestion
from dlc.rules.ir import Label
from dlc.rules.values import as_text

ClassWeight = str | Mapping[Label, float] | None


def class_weights(
    asked: ClassWeight, labels: Sequence[Label], totals: np.ndarray
) -> np.ndarray:
    """One weight for each label. `totals` is the rows of each, or their weight."""
    weights = np.ones(len(labels))
    if asked == "balanced":
        present = totals > 0
        weights[present] = totals.sum() / present.sum() / totals[present]
    elif isinstance(asked, Mapping):
        names = {as_text(label): index for index, label in enumerate(labels)}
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
