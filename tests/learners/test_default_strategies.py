"""Each strategy, lowered to rules, answers unmatched rows as its definition says."""

import itertools

import numpy as np
import pandas as pd
import pytest

import dlc
from dlc.learners.defaults import apply_default
from dlc.learners.options import LearnOptions
from dlc.learners.registry import STRATEGIES
from dlc.rules.interpreter import rule_matches
from dlc.rules.ir import Input, Rule, RuleFile, Truth
from dlc.search.problem import Problem
from dlc.tables.table import Column, Table

NAMES = "abcde"
FILE = RuleFile(tuple(Input(name, "boolean") for name in NAMES), ())
ROWS = [dict(zip(NAMES, v)) for v in itertools.product([False, True], repeat=5)]


def problem_of(concept):
    rows = ROWS * 4
    columns = {
        input.name: Column(input, np.array([int(row[input.name]) for row in rows]))
        for input in FILE.inputs
    }
    codes = np.array([concept(**row) for row in rows], np.int32)
    return Problem(Table(columns, len(rows)), codes, 3, np.ones(len(rows)))


def rule(names, outcome):
    """Capitals must be true, small letters false."""
    return Rule(tuple((Truth(n.lower(), n.isupper()),) for n in names), outcome)


def answer(rules, row):
    return next(r.outcome for r in rules if rule_matches(FILE, r, row))


def concept(a, b, c, d, e):
    return 0 if a else 1 if b or c else 2


def lowered(strategy, rules, **limits):
    options = LearnOptions(**limits)
    return apply_default(strategy, [*rules, Rule((), 2)], problem_of(concept), options)


def test_majority_counts_all_rows_and_uncovered_only_the_unmatched():
    assert [r.outcome for r in lowered("majority", [rule("A", 0)])] == [0, 0]
    assert [r.outcome for r in lowered("uncovered", [rule("A", 0)])] == [0, 1]


@pytest.mark.parametrize("strategy", ["osr", "more-rules"])
def test_the_unmatched_region_is_learned(strategy):
    learned = [rule("AB", 0), rule("abc", 2)]
    truth = [concept(**row) for row in ROWS]
    assert [answer(lowered("uncovered", learned), row) for row in ROWS] != truth
    assert [answer(lowered(strategy, learned), row) for row in ROWS] == truth


@pytest.mark.parametrize("seed", range(20))
def test_closest_is_the_rule_with_the_fewest_unmatched_tests(seed):
    random = np.random.default_rng(seed)
    learned = [
        rule([random.choice([n, n.upper()]) for n in names], int(random.integers(3)))
        for names in (
            random.choice([*NAMES], random.integers(2, 6), False) for _ in "1234"
        )
    ]
    rules = lowered("closest", learned)
    for values in itertools.product([False, True, None], repeat=5):
        row = dict(zip(NAMES, values))
        misses = [sum(row[t.input] != t.value for t in r.tests) for r in learned]
        assert answer(rules, row) == learned[np.argmin(misses)].outcome


@pytest.mark.parametrize("strategy", STRATEGIES)
def test_added_rules_are_marked_and_keep_the_limits(strategy):
    learned = [rule("DE", 1), rule("de", 0)]
    rules = lowered(strategy, learned)
    assert list(rules[:2]) == learned
    assert all(r.fallback for r in rules[2:]) and not rules[-1].clauses
    assert len(lowered(strategy, learned, max_rules=3)) <= 4
    assert sum(r.conditions for r in lowered(strategy, learned, max_conditions=5)) <= 5
    assert (
        len(
            {t.input for r in lowered(strategy, learned, max_inputs=3) for t in r.tests}
        )
        <= 3
    )
    assert all(len(r.clauses) <= 1 for r in lowered(strategy, [], max_rule_length=1))


def test_the_file_marks_fallback_rules_and_eval_counts_their_rows(cli, tmp_path):
    rows = pd.DataFrame({"x": list("a" * 20 + "bbcc"), "y": list("p" * 20 + "qqqr")})
    rows.to_csv(tmp_path / "rows.csv", index=False)
    for strategy, label in (("majority", "p"), ("uncovered", "q")):
        model = dlc.train(
            rows, learner="brutedl", default=strategy, min_support=5, negation=False
        )
        assert f'fallback\nelse "{label}" [0, 3, 1]' in str(model)
    model.save(tmp_path / "m.rules")
    printed = cli("eval", "m.rules", "rows.csv").stdout.splitlines()
    (line,) = (line for line in printed if "fell through" in line)
    assert "16.7%" in line and "75.0%" in line
    with pytest.raises(dlc.DlcError, match='did you mean "closest"'):
        dlc.train(rows, default="closet")
