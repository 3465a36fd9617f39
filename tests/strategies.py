"""Hypothesis strategies for rule files and for rows that sit on their tests' edges."""

from random import Random

from hypothesis import strategies as st

from dlc.differential.samples import random_rows
from tests.random_lists import random_file

# A seed shrinks poorly, but the sizes drawn beside it shrink a failing list well.
randoms = st.integers(0, 2**32).map(Random)


@st.composite
def rule_files(draw, max_rules=8, max_inputs=4, multilabel=True, **shape):
    """`shape` is passed to `random_file`: kinds, pool, lengths, flags."""
    rules = draw(st.integers(0, max_rules))
    inputs = draw(st.integers(1, max_inputs))
    topics = draw(st.sampled_from([0, 0, 0, 1, 3])) if multilabel else 0
    return random_file(draw(randoms), rules, inputs, topics=topics, **shape)


@st.composite
def files_with_rows(draw, rows=60, **shape):
    """A file, and rows of typed values and plainly spelled text for its used inputs."""
    file = draw(rule_files(**shape))
    return file, random_rows(file, draw(randoms), rows)
