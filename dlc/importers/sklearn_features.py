"""Follows each input through a pipeline's steps to the features that its tree sees.

A feature is a function of one input: either the number itself, or a table from the
input's categories to numbers. That is all a rule needs to name the original column.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
from sklearn.compose import ColumnTransformer
from sklearn.impute import SimpleImputer
from sklearn.pipeline import Pipeline
from sklearn.preprocessing import FunctionTransformer, OneHotEncoder

from dlc.errors import DlcError
from dlc.rules.ir import Kind
from dlc.rules.values import as_text


@dataclass(frozen=True)
class Raw:
    """An input as it came, but for gaps, which may have been filled."""

    input: str
    fill: Any = math.nan


@dataclass(frozen=True)
class Indicator:
    """One column of a one-hot code: 1 for some of an input's values, otherwise 0."""

    input: str
    kind: Kind
    values: tuple[str, ...]  # the values that give 1, or if `negated`, that give 0
    negated: bool
    gap: bool | None  # whether a gap gives 1; None if that depends on how it is spelled


Feature = Raw | Indicator


@dataclass
class _Group:
    """The categories that share one column of a one-hot code."""

    names: list[str] = field(default_factory=list)
    takes_unknown: bool = False


def transformed(step: Any, features: Sequence[Feature]) -> list[Feature]:
    """The features that come out of `step` when `features` go in."""
    if step is None or step == "passthrough":
        return list(features)
    if step == "drop" or not features:
        return []
    if type(step) is FunctionTransformer and step.func is None:
        return list(features)
    if isinstance(step, Pipeline):
        for _, inner in step.steps:
            features = transformed(inner, features)
        return list(features)
    if type(step) is ColumnTransformer and not step.transformer_weights:
        return [
            feature
            for _, inner, columns in step.transformers_
            for feature in transformed(inner, _selected(step, columns, features))
        ]
    raw = [feature for feature in features if isinstance(feature, Raw)]
    if len(raw) == len(features):
        if type(step) is OneHotEncoder:
            return [f for i, r in enumerate(raw) for f in _one_hot(step, i, r)]
        if type(step) is SimpleImputer and _fills_plainly(step):
            return _imputed(step, raw)
    raise DlcError(
        f"the pipeline's {type(step).__name__} step cannot be written as rules; fit "
        "the tree after only OneHotEncoder, SimpleImputer (for NaN or None, before "
        "encoding, without indicators) and ColumnTransformer. A tree needs no scaling"
    )


def _selected(step: Any, columns: Any, features: Sequence[Feature]) -> list[Feature]:
    """Resolve a column selector: names, positions, a mask or a slice."""
    names = [*getattr(step, "feature_names_in_", ())]
    position = {name: index for index, name in enumerate(names)}
    if isinstance(columns, slice):
        start = position.get(columns.start, columns.start)
        stop = position[columns.stop] + 1 if columns.stop in position else columns.stop
        return list(features[start : stop : columns.step])
    chosen = np.atleast_1d(columns)
    if chosen.dtype == bool:
        chosen = np.flatnonzero(chosen)
    return [features[position.get(column, column)] for column in chosen.tolist()]


def _fills_plainly(imputer: Any) -> bool:
    return not imputer.add_indicator and not _name(imputer.missing_values)


def _imputed(imputer: Any, features: Sequence[Raw]) -> list[Feature]:
    # The imputer drops a column that had no values to take a statistic from.
    return [
        feature if _name(feature.fill) else replace(feature, fill=fill)
        for feature, fill in zip(features, imputer.statistics_)
        if _name(fill) or imputer.keep_empty_features
    ]


def _name(category: Any) -> str:
    """A category as rules spell it; empty for a gap."""
    return "" if type(category).__name__ == "NAType" else as_text(category)


def _one_hot(encoder: Any, column: int, feature: Raw) -> list[Feature]:
    categories = list(encoder.categories_[column])
    names = [_name(category) for category in categories]
    groups = _groups(encoder, column, names)
    is_boolean = all(
        isinstance(category, bool | np.bool_) or not name
        for category, name in zip(categories, names)
    )
    gap = _name(feature.fill)  # the category that a gap counts as
    spellings_of_gap = names.count(gap)
    indicators: list[Feature] = []
    for group in groups:
        values = group.names
        if group.takes_unknown:
            inside = set(group.names)
            values = [name for name in names if name not in inside]
        hot: bool | None = group.takes_unknown
        if spellings_of_gap:
            here = group.names.count(gap)
            hot = bool(here) if here in (0, spellings_of_gap) else None
        indicators.append(
            Indicator(
                feature.input,
                "boolean" if is_boolean else "category",
                tuple(filter(None, values)),
                group.takes_unknown,
                hot,
            )
        )
    return indicators


def _groups(encoder: Any, column: int, names: list[str]) -> list[_Group]:
    """The encoder's columns for one input: infrequent values last, less the dropped."""
    infrequent = getattr(encoder, "infrequent_categories_", None)
    rare = (
        () if infrequent is None or infrequent[column] is None else infrequent[column]
    )
    rare_names = set(map(_name, rare))
    pooled = _Group([], encoder.handle_unknown in ("infrequent_if_exist", "warn"))
    group_of = [pooled if name in rare_names else _Group() for name in names]
    for name, group in zip(names, group_of):
        group.names.append(name)
    groups = [group for group in group_of if group is not pooled]
    if pooled.names:
        groups.append(pooled)
    dropped = None if encoder.drop_idx_ is None else encoder.drop_idx_[column]
    return [g for g in groups if dropped is None or g is not group_of[dropped]]
