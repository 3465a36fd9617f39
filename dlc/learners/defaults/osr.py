"""Minimum OSR: grow one rule for the unmatched row, greedily, from all training rows.

Lin does this when predicting: take the most informative test, follow the row's own
value, narrow the training rows to those alike, and repeat until nothing improves. All
such paths together are a tree, so here it is grown in advance, the best split first,
and written as a list. Only the leaves that an unmatched row can reach are kept.
"""

import heapq
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

import numpy as np

from dlc.learners.budget import greedy_coverage
from dlc.learners.coverage import Conjunction, Coverage
from dlc.learners.homogeneous import SIGNIFICANT
from dlc.learners.options import LearnOptions
from dlc.learners.reach import reachable, unfamiliar
from dlc.rules.ir import Rule
from dlc.search.problem import Problem

MAX_SPLITS = 100


@dataclass(order=True)
class _Node:
    loss: float  # minus the information that its best split gains
    rows: np.ndarray = field(compare=False)
    path: Conjunction = field(compare=False)  # the "yes" answers; order says the rest
    label: int = field(compare=False)
    literal: int = field(compare=False, default=0)
    children: "tuple[_Node, _Node] | None" = field(compare=False, default=None)


def osr(rules: Sequence[Rule], problem: Problem, options: LearnOptions) -> list[Rule]:
    data = greedy_coverage(problem, options, options.negation)
    root = _node(data, data.everything, (), options)
    waiting = [root]
    for _ in range(min(MAX_SPLITS, options.max_rules or MAX_SPLITS)):
        node = heapq.heappop(waiting)
        if -2 * node.loss <= SIGNIFICANT:  # the G-test: nothing improves
            break
        passes = data.passes[node.literal]
        node.children = (
            _node(data, node.rows & passes, (*node.path, node.literal), options),
            _node(data, node.rows & ~passes, node.path, options),
        )
        for child in node.children:
            heapq.heappush(waiting, child)
    *leaves, otherwise = (
        Rule(data.literals.conjunction(leaf.path), leaf.label) for leaf in _leaves(root)
    )
    # A row with a value that training never saw has no like rows to narrow down to.
    return [*reachable([*unfamiliar(problem), *rules], leaves, problem), otherwise]


def _node(
    data: Coverage, rows: np.ndarray, path: Conjunction, options: LearnOptions
) -> _Node:
    counts = data.counts(rows)
    leaf = _Node(0.0, rows, path, int(counts.argmax()))
    if len(path) == options.max_rule_length or not len(data.passes):
        return leaf
    yes = data.counts_by_literal(rows)
    gains = _entropy(counts) - _entropy(yes) - _entropy(np.maximum(counts - yes, 0))
    # Of a test and its opposite, ask the one that fewer rows pass: rules stay short.
    best = np.flatnonzero(gains >= gains.max() - 1e-9)
    leaf.literal = int(best[yes[best].sum(axis=1).argmin()])
    leaf.loss = -float(gains[leaf.literal])
    return leaf


def _entropy(counts: np.ndarray) -> np.ndarray:
    """In nats, for all the rows together; the last axis is the class."""

    def x_log_x(x: np.ndarray) -> np.ndarray:
        return x * np.log(np.where(x > 0, x, 1))

    return x_log_x(counts.sum(axis=-1)) - x_log_x(counts).sum(axis=-1)


def _leaves(node: _Node) -> Iterator[_Node]:
    """In list order. A subtree whose leaves all agree counts as one leaf."""
    below = [leaf for child in node.children or () for leaf in _leaves(child)]
    yield from below if len({leaf.label for leaf in below}) > 1 else [node]
