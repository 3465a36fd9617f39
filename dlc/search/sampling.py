"""The rows that the default learner searches on."""

from dataclasses import replace

import numpy as np

from dlc.search.problem import Problem


def shuffled_sample(problem: Problem, most: int, seed: int) -> Problem:
    """About `most` rows at most, in random order.

    A rare class is kept whole, or thinned less than the others, and weighted down to
    match. A table with text that is small enough is left as it is, since its words have
    been counted already.
    """
    rows = problem.table.rows
    random = np.random.default_rng(seed)
    if rows <= most:
        has_text = any(input.kind == "text" for input in problem.table.inputs)
        return problem if has_text else problem.take(random.permutation(rows))
    sizes = np.bincount(problem.codes, minlength=problem.classes).clip(min=1)
    enough = most / (4 * problem.classes)
    chances = np.maximum(most / rows, enough / sizes).clip(max=1).astype(np.float32)
    drawn = (random.random(rows, np.float32) < chances.take(problem.codes)).nonzero()[0]
    # Gathering in the table's order first is much kinder to the processor's cache.
    sample = problem.take(drawn).take(random.permutation(len(drawn)))
    weights = sample.weights / chances.take(sample.codes)
    return replace(sample, weights=weights / weights.mean())
