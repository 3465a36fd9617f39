"""A scikit-learn classifier around `dlc.train`.

The learner sees each class as its index in `classes_`, so that any label that
scikit-learn accepts comes back unchanged; the fitted model then gets the real labels.
"""

from collections.abc import Mapping
from dataclasses import replace
from numbers import Integral
from typing import Any, Self

import numpy as np

from dlc.api.model import Model
from dlc.api.training import train
from dlc.errors import DlcError, import_extra
from dlc.rules.values import as_label
from dlc.scoring.results import outcomes
from dlc.tables.names import unused_name

import_extra("sklearn", "sklearn")

from sklearn.base import BaseEstimator, ClassifierMixin  # noqa: E402
from sklearn.utils import _safe_indexing, multiclass, validation  # noqa: E402

_MAX_COPIED_CELLS = 10_000_000


class DecisionListClassifier(ClassifierMixin, BaseEstimator):
    """A short list of IF-THEN rules, of which the first that matches decides.

    `X` is an array, or a pandas or polars frame whose columns may hold numbers, strings,
    booleans, text and gaps. Nothing needs encoding, scaling or imputing.

    Parameters
    ----------
    learner, default : str
        The learner, and its strategy for rows that no rule matches.
    max_rules, max_conditions, max_rule_length, max_inputs : int, optional
        Hard limits on the list. By default its size is chosen from the data.
    min_support : int, optional
        The rows that a category or word needs before a rule may name it.
    negation : bool
        Whether `!=`, `not in`, `lacks` and `is not missing` may be used.
    class_weight : "balanced" or dict, optional
        The weight of each class.
    types : dict, optional
        "number", "category", "boolean" or "text", for columns not to be guessed.
    threads : int, optional
        The most threads to use. The result does not depend on it.
    random_state : int, RandomState or None
        The `seed` of `dlc.train`.

    Attributes
    ----------
    model_ : dlc.Model
        The fitted list, to print, save or emit. Unnamed columns are x0, x1, ...
    classes_, n_features_in_, feature_names_in_
        As in every scikit-learn classifier.
    """

    def __init__(
        self,
        *,
        learner: str = "search",
        default: str | None = None,
        max_rules: int | None = None,
        max_conditions: int | None = None,
        max_rule_length: int | None = None,
        max_inputs: int | None = None,
        min_support: int | None = None,
        negation: bool = True,
        class_weight: str | Mapping[Any, float] | None = None,
        types: Mapping[str, str] | None = None,
        threads: int | None = None,
        random_state: Any = 0,
    ) -> None:
        self.learner = learner
        self.default = default
        self.max_rules = max_rules
        self.max_conditions = max_conditions
        self.max_rule_length = max_rule_length
        self.max_inputs = max_inputs
        self.min_support = min_support
        self.negation = negation
        self.class_weight = class_weight
        self.types = types
        self.threads = threads
        self.random_state = random_state

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        name = getattr(y, "name", None)
        y = validation.validate_data(self, y=y)
        multiclass.check_classification_targets(y)
        X = self._checked(X, reset=True)
        validation.check_consistent_length(X, y)
        self.classes_, codes = np.unique(y, return_inverse=True)

        weights = None
        if sample_weight is not None:
            X, codes, weights = _weighted(X, codes, sample_weight)
        columns = {name: _column(X, index) for index, name in enumerate(self._names())}
        label = unused_name(name if name and isinstance(name, str) else "y", columns)
        columns[label] = codes
        options = self._options(np.unique(codes).tolist())
        if weights is not None:
            options["weight"] = unused_name("weight", columns)
            columns[options["weight"]] = weights
        file = train(columns, label, **options).file

        (target,) = file.targets
        self._learned_classes = np.array(target.labels)  # those with some weight
        self._rule_classes = self._learned_classes[outcomes(target)]
        labels = tuple(map(as_label, self.classes_[self._learned_classes].tolist()))
        self.model_ = Model(replace(file, targets=(replace(target, labels=labels),)))
        return self

    def predict(self, X: Any) -> np.ndarray:
        fired = self.apply(X) - 1
        return self.classes_[self._rule_classes].take(fired)

    def predict_proba(self, X: Any) -> np.ndarray:
        columns = self._used_columns(X)
        learned = self.model_.predict_proba(columns)
        probabilities = np.zeros((len(learned), len(self.classes_)))
        probabilities[:, self._learned_classes] = learned
        return probabilities

    def apply(self, X: Any) -> np.ndarray:
        """The number of the rule that decides each row, from 1."""
        columns = self._used_columns(X)
        return self.model_.rule(columns)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.string = True
        return tags

    def _options(self, present: list[int]) -> dict[str, Any]:
        options = {k: v for k, v in self.get_params().items() if v is not None}
        seed = options.pop("random_state", None)
        if not isinstance(seed, Integral):
            seed = validation.check_random_state(seed).randint(2**31 - 1)
        if isinstance(self.class_weight, Mapping):
            by_code = self._weights_by_code(self.class_weight)
            options["class_weight"] = {code: by_code.get(code, 1) for code in present}
        return {**options, "seed": int(seed)}

    def _weights_by_code(self, weights: Mapping[Any, float]) -> dict[int, float]:
        """A class that one fold lacks is no fault, unless it looks like a misspelling."""
        classes = self.classes_.tolist()
        found = {code: weights[c] for code, c in enumerate(classes) if c in weights}
        if len(found) < min(len(weights), len(classes)):
            unknown = next(label for label in weights if label not in classes)
            raise DlcError(f"class_weight names {unknown!r}, which is not a class in y")
        return found

    def _checked(self, X: Any, reset: bool) -> Any:
        """A frame is left as it is, so that each column keeps its type."""
        if hasattr(X, "columns"):
            return validation.validate_data(self, X, reset=reset, skip_check_array=True)
        if isinstance(X, list) and np.asarray(X).dtype.kind == "U":
            X = np.array(X, object)  # numbers beside strings stay numbers
        return validation.validate_data(
            self, X, reset=reset, dtype=None, ensure_all_finite=False
        )

    def _names(self) -> list[str]:
        unnamed = (f"x{index}" for index in range(self.n_features_in_))
        return list(getattr(self, "feature_names_in_", unnamed))

    def _used_columns(self, X: Any) -> dict[str, Any]:
        """Those that the rules use, and the first, which gives the number of rows."""
        validation.check_is_fitted(self, "model_")
        X = self._checked(X, reset=False)
        used = {input.name for input in self.model_.file.used_inputs}
        names = enumerate(self._names())
        return {name: _column(X, i) for i, name in names if name in used or i == 0}


def _weighted(
    X: Any, codes: np.ndarray, sample_weight: Any
) -> tuple[Any, np.ndarray, np.ndarray | None]:
    """The rows to learn from. To scikit-learn, a whole weight is a number of copies."""
    weights = validation._check_sample_weight(
        sample_weight, codes, dtype=float, ensure_non_negative=True
    )
    if not weights.any():
        raise DlcError("every sample weight is zero; give some row a weight")
    if (weights % 1).any() or weights.sum() * X.shape[1] > _MAX_COPIED_CELLS:
        rows = np.flatnonzero(weights)
        return _safe_indexing(X, rows), codes[rows], weights[rows]
    rows = np.repeat(np.arange(len(weights)), weights.astype(int))
    return _safe_indexing(X, rows), codes[rows], None


def _column(X: Any, index: int) -> Any:
    return X.iloc[:, index] if hasattr(X, "iloc") else X[:, index]
