"""A fitted scikit-learn tree as a list that gives its answer on every row.

scikit-learn rounds each input to float32, goes left if that is at most the threshold,
and sends NaN down a side that it stored. So each threshold moves to the double at which
the rounding changes sides, and the side that takes NaN gets `or x is missing`.
"""

import math
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from sklearn.pipeline import Pipeline
from sklearn.tree import DecisionTreeClassifier

from dlc.errors import DlcError
from dlc.importers.sklearn_features import Feature, Indicator, Raw, transformed
from dlc.importers.trees import Branch, Tree, split, tree_to_rules
from dlc.logic.merging import box_clauses, conjoin
from dlc.logic.regions import Regions
from dlc.rules.ir import (
    Clause,
    Comments,
    Compare,
    Input,
    Member,
    Missing,
    Rule,
    RuleFile,
    Target,
    Test,
    Truth,
)
from dlc.rules.parser import MAX_RULES
from dlc.rules.values import as_label


def import_tree(estimator: Any, names: Sequence[str] | None, label: str) -> RuleFile:
    classifier = _classifier(estimator)
    columns = _input_names(estimator, names)
    features: list[Feature] = [Raw(name) for name in columns]
    if isinstance(estimator, Pipeline):
        for _, step in estimator.steps[:-1]:
            features = transformed(step, features)
    if len(features) != classifier.n_features_in_:
        raise DlcError(
            f"the steps give {len(features)} features but the tree was fitted on "
            f"{classifier.n_features_in_}; fit the pipeline as a whole"
        )
    inputs = _inputs(columns, features)
    rules = [
        replace(rule, clauses=clauses)
        for rule in tree_to_rules(_read_nodes(classifier.tree_, features, inputs))
        if (clauses := conjoin(inputs, rule.clauses)) is not None
    ]
    last = next(n for n, rule in enumerate(rules) if not rule.clauses)
    note = f" Imported from a scikit-learn tree of {classifier.get_n_leaves()} leaves."
    labels = tuple(map(as_label, classifier.classes_.tolist()))
    target = Target(label, labels, tuple(rules[: last + 1]), comments=Comments((note,)))
    return RuleFile(tuple(inputs.values()), (target,))


def float32_boundary(name: str, threshold: float) -> Compare:
    """The test on a double x that passes exactly when `float32(x) <= threshold`."""
    below = np.float32(threshold)
    if float(below) > threshold:
        below = np.nextafter(below, np.float32("-inf"))
    middle = (float(below) + float(np.nextafter(below, np.float32("inf")))) / 2
    # The midpoint itself rounds to whichever neighbour is even.
    return Compare(name, "<=" if np.float32(middle) == below else "<", middle)


def _classifier(estimator: Any) -> Any:
    last = estimator[-1] if isinstance(estimator, Pipeline) else estimator
    if not isinstance(last, DecisionTreeClassifier):
        raise DlcError(
            f"cannot import a {type(last).__name__}; pass a fitted "
            "DecisionTreeClassifier, or a Pipeline that ends in one"
        )
    if not hasattr(last, "tree_"):
        raise DlcError("the tree is not fitted; call its fit method first")
    if last.n_outputs_ != 1:
        raise DlcError("the tree has several outputs; fit one tree for each")
    if last.get_n_leaves() > MAX_RULES:
        raise DlcError(
            f"the tree has {last.get_n_leaves():,} leaves, over the limit of "
            f"{MAX_RULES:,} rules; fit it with max_leaf_nodes"
        )
    return last


def _input_names(estimator: Any, given: Sequence[str] | None) -> list[str]:
    steps = [s for _, s in getattr(estimator, "steps", [("", estimator)])]
    first = next(step for step in steps if hasattr(step, "n_features_in_"))
    count = first.n_features_in_
    fitted = [*getattr(first, "feature_names_in_", ())]
    if given is None:
        return fitted or [f"x{index}" for index in range(count)]
    names = [str(name) for name in given]
    if isinstance(given, str) or not count == len(names) == len(set(names)):
        raise DlcError(
            f"feature_names must be a list of {count} different names, one for each "
            "column that the estimator was fitted on (before any encoding)"
        )
    if names != fitted and sorted(names) == sorted(fitted):
        raise DlcError(
            "feature_names are in another order than the columns that the estimator "
            "was fitted on; leave them out to use those"
        )
    return names


def _inputs(columns: list[str], features: list[Feature]) -> dict[str, Input]:
    """An input for each column, in order. A dropped one stays, to keep the positions."""
    found: dict[str, Input] = {}
    for feature in features:
        kind = feature.kind if isinstance(feature, Indicator) else "number"
        input = Input(feature.input, kind, "exact" if kind == "category" else "plain")
        if found.setdefault(input.name, input) != input:
            raise DlcError(
                f'column "{input.name}" reaches the tree both encoded and as a number; '
                "give it to one transformer"
            )
    return {name: found.get(name, Input(name, "category")) for name in columns}


def _read_nodes(nodes: Any, features: list[Feature], inputs: dict[str, Input]) -> Tree:
    left, right = nodes.children_left.tolist(), nodes.children_right.tolist()
    weights = nodes.weighted_n_node_samples
    built: dict[int, Tree] = {}
    for node in reversed(range(nodes.node_count)):  # a child comes after its parent
        if left[node] < 0:
            shares = nodes.value[node, 0]
            counts = tuple(float(f"{c:.10g}") for c in shares * weights[node])
            built[node] = Rule((), int(shares.argmax()), counts)
            continue
        feature = features[nodes.feature[node]]
        if isinstance(feature, Indicator):
            goes_left = _cold(feature)
        else:
            gaps_left = bool(nodes.missing_go_to_left[node])
            goes_left = _at_most(feature, float(nodes.threshold[node]), gaps_left)
        built[node] = _fork(
            inputs, goes_left, built.pop(left[node]), built.pop(right[node])
        )
    return built[0]


def _fork(inputs: dict[str, Input], clause: Clause, yes: Tree, no: Tree) -> Tree:
    if not clause:
        return no
    regions = Regions(inputs, clause)
    [(variable, mask)] = regions.masks(clause).items()
    rest = regions.everything(variable) & ~mask
    if not rest:
        return yes
    [[taken], [other]] = (box_clauses(regions, {variable: m}) for m in (mask, rest))
    return split(Branch(taken, yes), Branch(other, no))


def _at_most(feature: Raw, threshold: float, gaps_left: bool) -> Clause:
    test: Test = Missing(feature.input, negated=True)  # a split of gaps from the rest
    if math.isfinite(threshold):
        test = float32_boundary(feature.input, threshold)
    if not math.isnan(feature.fill):
        gaps_left = float(np.float32(feature.fill)) <= threshold
    return (test, Missing(feature.input)) if gaps_left else (test,)


def _cold(feature: Indicator) -> Clause:
    """The rows on which an indicator is 0, which any split of it sends left."""
    name = feature.input
    if feature.gap is None:
        raise DlcError(
            f'the tree tells apart None, NaN or "" in column "{name}", which dlc reads '
            "alike as gaps; spell gaps one way and fit again"
        )
    tests: list[Test] = []
    if feature.kind == "boolean":
        for value, text in ((False, "false"), (True, "true")):
            if (text in feature.values) == feature.negated:
                tests.append(Truth(name, value))
    elif feature.values:
        tests.append(Member(name, feature.values, not feature.negated))
    elif not feature.negated:
        tests.append(Missing(name, negated=True))
    return tuple(tests) if feature.gap else (*tests, Missing(name))
