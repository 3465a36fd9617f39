"""PRISM (Cendrowska 1987): sequential covering, one class at a time.

For each class, start from all the rows. Grow a rule by adding the test with the highest
precision, ties going to the larger coverage, until the rule is pure or no test can make
it purer. Remove the rows it covers, and repeat until none of the class is left.

The paper has only `attribute = value`; here a test may also be a threshold, a gap or a
word. Its rules are unordered; here the most accurate stand first.
"""

from collections.abc import Iterator

import numpy as np

from dlc.errors import DlcError
from dlc.learners.coverage import (
    Conjunction,
    Coverage,
    greedy_coverage,
    refuse_size_limits,
)
from dlc.learners.options import LearnOptions
from dlc.progress import advance
from dlc.rules.ir import Rule
from dlc.search.bitsets import pack
from dlc.search.problem import Problem

MAX_RULES = 30_000
MAX_WORK = 10**11  # segments counted: a minute or two
_TRIAL_RULES = 100  # after so many, their pace tells how many more will be needed


def learn(problem: Problem, options: LearnOptions) -> tuple[Rule, ...]:
    refuse_size_limits(options)
    data = greedy_coverage(problem, options, negation=False)
    ranked = []
    for label in range(problem.classes):
        for conjunction in _cover(data, label, options.max_rule_length):
            counts = data.counts(data.rows_of(conjunction))
            # Contradictions or a length limit can leave a rule mostly wrong.
            if conjunction and counts.argmax() == label:
                rule = Rule(data.literals.conjunction(conjunction), label)
                ranked.append((counts[label] / counts.sum(), counts[label], rule))
    ranked.sort(key=lambda entry: entry[:2], reverse=True)
    otherwise = Rule((), int(problem.class_weights().argmax()))
    return (*(rule for *_, rule in ranked), otherwise)


def _cover(data: Coverage, label: int, longest: int | None) -> Iterator[Conjunction]:
    of_class = pack(data.problem.codes == label)
    total = int(np.bitwise_count(of_class).sum())
    remaining, left_after = data.everything, [total]
    while left_after[-1]:
        conjunction, covered = _grow(data, label, remaining, longest)
        yield conjunction
        remaining = remaining & ~covered
        left_after.append(int(np.bitwise_count(remaining & of_class).sum()))
        advance(f"covering class {label + 1}", total - left_after[-1], total)
        _check_pace(data, left_after)


def _grow(
    data: Coverage, label: int, rows: np.ndarray, longest: int | None
) -> tuple[Conjunction, np.ndarray]:
    conjunction: Conjunction = ()
    while len(conjunction) != longest:
        wrong_now = _right_and_wrong(data.counts(rows)[None], label)[1][0]
        if not wrong_now:
            break
        right, wrong = _right_and_wrong(data.counts_by_literal(rows), label)
        useful = np.flatnonzero((right > 0) & (wrong < wrong_now))
        if not len(useful):
            break
        precision = right[useful] / (right[useful] + wrong[useful])
        best = useful[precision == precision.max()]
        literal = int(best[right[best].argmax()])
        conjunction, rows = (*conjunction, literal), rows & data.passes[literal]
    return conjunction, rows


def _right_and_wrong(counts: np.ndarray, label: int) -> tuple[np.ndarray, np.ndarray]:
    right = counts[:, label].copy()
    counts[:, label] = 0
    return right, counts.sum(axis=1)


def _check_pace(data: Coverage, left_after: list[int]) -> None:
    """Refuse early if, at the pace of the latest rules, covering would take too long."""
    if len(left_after) <= _TRIAL_RULES:
        return
    pace = (left_after[-_TRIAL_RULES - 1] - left_after[-1]) / _TRIAL_RULES
    rules = len(left_after) + left_after[-1] / pace
    work = rules * len(data.passes) * len(data.segments.word)
    if rules > MAX_RULES or work > MAX_WORK:
        raise DlcError(
            f"PRISM would need about {rules:,.0f} rules for one class of these rows, "
            "which is too long a search; shorten it with --max-rule-length 2, or use "
            "--learner search, which does not try to fit noise"
        )
