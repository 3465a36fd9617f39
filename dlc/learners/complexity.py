"""Stochastic complexity (SC), its extended form (ESC), and the split that lowers them most.

Both measure a set of m rows by its class counts. For two classes:

    SC  = m H + log(m / 2 pi) / 2 + log pi      nats; H is the classes' entropy
    ESC = errors + lambda sqrt(m log m)         errors made by naming the commonest class

A split gains the complexity of the whole, less that of its two parts. With more
classes, SC sets the class that the rule would name against all the others.
"""

from math import log, pi, sqrt
from typing import NamedTuple

import numpy as np

from dlc.kernels import inner, kernel
from dlc.learners.coverage import Conjunction, Coverage, Segments
from dlc.search.bitsets import popcount
from dlc.search.vocabulary import code_length

_TIE = 1e-6  # the price of a literal: of equal gains, the shorter conjunction wins


class Measure(NamedTuple):
    extended: bool  # ESC, or else SC
    penalty: float = 0.0  # ESC's lambda


class _Stack(NamedTuple):
    """For each depth of the search, the rows that the literals above it let through."""

    literal: np.ndarray  # (depths) the one being tried
    size: np.ndarray  # (depths) how many segments still hold a row
    segment: np.ndarray  # (depths, segments) which they are
    bits: np.ndarray  # (depths, segments) their rows


def best_conjunction(
    data: Coverage,
    literals: np.ndarray,
    rows: np.ndarray,
    measure: Measure,
    longest: int,
    least_gain: float,
) -> Conjunction:
    """Of all conjunctions that single out rarer classes among `rows`, the best split.

    It is empty if none gains more than `least_gain`.
    """
    whole, segments = data.counts(rows), data.segments
    held = np.flatnonzero(rows[segments.word] & segments.bits)
    held = held[np.argsort(segments.label[held] == whole.argmax(), kind="stable")]
    stack = _Stack(
        np.full(longest, -1),
        np.full(longest, len(held)),
        np.tile(held, (longest, 1)),
        np.tile(rows[segments.word[held]] & segments.bits[held], (longest, 1)),
    )
    best, part = np.full(longest, -1), np.empty_like(whole)
    passes, common = data.passes[literals], int(whole.argmax())
    _search(segments, passes, measure, whole, common, least_gain, stack, part, best)
    return tuple(literals[best[best >= 0]].tolist())


@kernel
def split_gain(measure: Measure, whole: np.ndarray, part: np.ndarray) -> float:
    rows = taken = most = most_left = 0.0
    label = 0
    for other in range(len(whole)):
        rows, taken = rows + whole[other], taken + part[other]
        most = max(most, whole[other])
        most_left = max(most_left, whole[other] - part[other])
        label = other if part[other] > part[label] else label
    if not measure.extended:
        most, most_left = whole[label], whole[label] - part[label]
    return (
        _complexity(measure, most, rows)
        - _complexity(measure, part[label], taken)
        - _complexity(measure, most_left, rows - taken)
    )


@inner
def _complexity(measure: Measure, hits: float, rows: float) -> float:
    if rows <= 1:
        return 0.0
    if measure.extended:
        return rows - hits + measure.penalty * sqrt(rows * log(rows))
    return code_length(hits, rows) + log(rows / (2 * pi)) / 2 + log(pi)


@kernel
def _search(
    segments: Segments,
    passes: np.ndarray,
    measure: Measure,
    whole: np.ndarray,
    common: int,
    best_gain: float,
    stack: _Stack,
    part: np.ndarray,
    best: np.ndarray,
) -> None:
    """Depth first. The segments of the `common` class come last, and are seldom counted:
    a branch is cut if it could not win even by shedding all its rows of that class.
    """
    total = 0.0
    for count in whole:
        total += count
    depth = 0
    while depth >= 0:
        stack.literal[depth] += 1
        literal = stack.literal[depth]
        if literal == len(passes):
            depth -= 1
            continue
        for label in range(len(part)):
            part[label] = 0.0
        index, rare = 0, 0.0
        while index < stack.size[depth]:
            segment = stack.segment[depth, index]
            if segments.label[segment] == common:
                break
            found = stack.bits[depth, index] & passes[literal, segments.word[segment]]
            weight = popcount(found) * segments.weight[segment]
            part[segments.label[segment]] += weight
            rare += weight
            index += 1
        to_beat = best_gain + _TIE * (depth + 1)
        if not _beats(measure, whole, part, rare, to_beat):
            continue
        last = depth + 1 == len(best)
        weight, hopeless = 0.0, rare - to_beat if last and measure.extended else np.inf
        while index < stack.size[depth] and weight < hopeless:
            segment = stack.segment[depth, index]
            found = stack.bits[depth, index] & passes[literal, segments.word[segment]]
            weight += popcount(found) * segments.weight[segment]
            index += 1
        part[common] = weight
        singles_out = weight * total < whole[common] * (weight + rare)
        if singles_out and _beats(measure, whole, part, rare - weight, to_beat):
            best_gain = split_gain(measure, whole, part) - _TIE * (depth + 1)
            for level in range(len(best)):
                best[level] = stack.literal[level] if level <= depth else -1
        if not last:
            _descend(segments, passes[literal], stack, depth)
            depth += 1


@inner
def _beats(
    measure: Measure, whole: np.ndarray, part: np.ndarray, saved: float, gain: float
) -> bool:
    """Whether the split gains more than `gain`, given the most errors it can save."""
    if measure.extended and saved <= gain:
        return False
    return split_gain(measure, whole, part) > gain


@inner
def _descend(segments: Segments, passes: np.ndarray, stack: _Stack, depth: int) -> None:
    size = 0
    for index in range(stack.size[depth]):
        segment = stack.segment[depth, index]
        bits = stack.bits[depth, index] & passes[segments.word[segment]]
        stack.segment[depth + 1, size], stack.bits[depth + 1, size] = segment, bits
        size += bits != 0
    stack.size[depth + 1], stack.literal[depth + 1] = size, stack.literal[depth]
