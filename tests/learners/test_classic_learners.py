"""PRISM, Rivest and BruteDL do what their papers promise, on any kind of column."""

import itertools
import re

import numpy as np
import pandas as pd
import pytest

import dlc
from benchmarks import weka_cli
from dlc.learners import brutedl
from dlc.learners.options import LearnOptions
from dlc.logic.review import analyse
from dlc.rules.ir import Input
from dlc.search.bitsets import unpack
from dlc.search.problem import Problem
from dlc.tables.table import Column, Table

LEARNERS = ["prism", "rivest", "brutedl"]


def contact_lenses():
    """Cendrowska's 24 cases, worked out from the optician's rules."""

    def lenses(age, sight, astigmatic, tears):
        if tears == "reduced":
            return "none"
        if astigmatic == "without":
            return "none" if (age, sight) == ("old", "myope") else "soft"
        return "hard" if sight == "myope" or age == "young" else "none"

    values = {
        "age": ["young", "middle", "old"],
        "sight": ["myope", "hypermetrope"],
        "astigmatic": ["without", "with"],
        "tears": ["reduced", "normal"],
    }
    cases = [(*case, lenses(*case)) for case in itertools.product(*values.values())]
    return pd.DataFrame(cases, columns=[*values, "y"])


def mixed_rows(count, seed):
    random = np.random.default_rng(seed)
    rows = pd.DataFrame(
        {
            "n": random.normal(size=count).round(1),
            "m": random.integers(0, 9, count) / 2,
            "c": random.choice(list("pqrs"), count),
            "d": random.choice(list("uvw"), count),
        }
    )
    return rows.mask(random.random(rows.shape) < 0.1)


def learned(model):
    return [rule for rule in model.file.targets[0].rules[:-1] if not rule.fallback]


def fits(model, rows):
    return model.predict(rows).tolist() == rows.y.tolist()


def test_prism_fits_contact_lenses_with_nine_rules():
    model = dlc.train(contact_lenses(), learner="prism")
    assert len(learned(model)) == len(model.file.targets[0].rules) - 1 == 9
    assert fits(model, contact_lenses())


def test_prism_finds_the_rules_that_weka_does(tmp_path):
    if not weka_cli.is_installed():
        pytest.skip("Weka is not installed")
    rows = contact_lenses()
    arff = weka_cli.write_arff(tmp_path / "lenses.arff", rows, rows)
    printed = re.findall(
        r"If (.*?) then (\w+)", weka_cli.run("Prism", arff, "-no-cv"), re.S
    )
    theirs = {
        (frozenset(re.findall(r"(\w+) = (\w+)", tests)), y) for tests, y in printed
    }
    model = dlc.train(rows, learner="prism")
    assert len(theirs) == len(learned(model))
    for rule in learned(model):  # a tie between tests can cost Weka a needless one
        ours = {(test.input, *test.values) for test in rule.tests}
        label = model.labels[rule.outcome]
        assert any(ours <= tests and label == y for tests, y in theirs)


def test_prism_ends_on_contradictory_rows():
    rows = pd.DataFrame({"x": list("aaaaabbbbb") * 4, "y": list("0001111110") * 4})
    model = dlc.train(rows.assign(y="class " + rows.y), learner="prism")
    assert model.predict({"x": ["a", "b"]}).tolist() == ["class 0", "class 1"]


def test_prism_writes_no_dead_rule(penguins_csv):
    model = dlc.train(penguins_csv, label="species", learner="prism")
    assert not any(rule.shadowed_by for rule in list(analyse(model.file))[:-1])


def test_exclusive_or_needs_k_of_two():
    rows = pd.DataFrame({"a": list("ffgg"), "b": list("fgfg"), "y": list("nppn")})
    assert fits(dlc.train(rows, learner="rivest", max_rule_length=2), rows)
    with pytest.raises(dlc.DlcError, match="no 1-decision list fits.*-length 2"):
        dlc.train(rows, learner="rivest", max_rule_length=1)
    with pytest.raises(dlc.DlcError, match="whatever k"):
        dlc.train(pd.concat([rows, rows.assign(y="n")]), learner="rivest")


@pytest.mark.parametrize("k", [1, 2, 3])
@pytest.mark.parametrize("seed", range(8))
def test_rivest_fits_whatever_a_random_k_list_generates(k, seed):
    rows, random = mixed_rows(300, seed), np.random.default_rng(seed)
    tests = [rows[name].isna() for name in rows] + [rows[name].notna() for name in rows]
    tests += [t for at in (-1, -0.3, 0.4, 1) for t in (rows.n <= at, rows.n > at)]
    tests += [t for at in (1, 2, 3) for t in (rows.m <= at, rows.m > at)]
    tests += [rows.c == value for value in "pqrs"] + [
        rows.d == value for value in "uvw"
    ]
    tests += [(rows.c != value) & rows.c.notna() for value in "pqrs"]
    chosen = np.array(tests)[random.integers(len(tests), size=(12, k))].all(axis=1)
    rows["y"] = np.select(chosen, random.choice(list("ABCD"), 12), "E")
    model = dlc.train(rows, learner="rivest", max_rule_length=k)
    assert fits(model, rows)
    assert all(len(rule.clauses) <= k for rule in learned(model))


def naive_brutedl(data, depth):
    """The definition, with no pruning and no bitsets."""
    codes, weights = data.problem.codes, data.problem.weights
    passes = unpack(data.passes, len(codes))

    def differs(part, whole, right):
        a, b, c, d = (
            weights[side & kind].sum()
            for side in (part, whole & ~part)
            for kind in (right, ~right)
        )
        margins = (a + b) * (c + d) * (a + c) * (b + d)
        return margins and (a + b + c + d) * (a * d - b * c) ** 2 / margins > 3.841

    best = [(0, ())] * len(codes)
    for length in range(1, depth + 1):
        for rule in itertools.combinations(range(len(passes)), length):
            rows = passes[list(rule)].all(axis=0)
            counts = np.bincount(codes[rows], weights[rows], data.problem.classes)
            right = codes == counts.argmax()
            parents = itertools.combinations(rule, length - 1)
            if all(
                differs(rows, passes[list(parent)].all(axis=0), right)
                for parent in parents
            ) and not any(differs(rows & p, rows, right) for p in passes):
                accuracy = (counts.max() + 1) / (counts.sum() + len(counts))
                for row in np.flatnonzero(rows):
                    if accuracy > best[row][0]:
                        best[row] = (accuracy, rule)
    ranked = sorted(set(best), key=lambda pair: (-pair[0], len(pair[1]), pair[1]))
    return [brutedl.rule_of(data, rule) for _, rule in ranked if rule]


@pytest.mark.parametrize("seed", range(12))
def test_brutedl_pruned_equals_exhaustive(seed):
    random, count, classes = np.random.default_rng(seed), 150, 2 + seed % 3
    a, b, c = random.integers(-1, 3, (3, count))
    columns = [
        Column(Input("a", "category"), a, tuple("pqr")),
        Column(Input("b", "number"), np.where(b < 0, np.nan, b)),
        Column(Input("c", "boolean"), c % 2),
    ]
    codes = random.integers(classes, size=(4, 2, 2))[a, (b > 0) * 1, c % 2]
    codes = np.where(random.random(count) < 0.1, 0, codes).astype(np.int32)
    weights = random.permutation([0.5, 1.5] * 75) if seed % 2 else np.ones(count)
    table = Table({column.input.name: column for column in columns}, count)
    problem, options = Problem(table, codes, classes, weights), LearnOptions("brutedl")
    expected = naive_brutedl(*brutedl.prepare(problem, options, 3))
    assert len(expected) > 2
    assert list(brutedl.learn(problem, options)[:-1]) == expected


@pytest.mark.parametrize("learner", LEARNERS)
def test_numbers_categories_gaps_and_many_classes(learner):
    rows = mixed_rows(900, 0)
    rows["y"] = rows.c.fillna("gap") + np.where(rows.n > 0, "+", "-")
    rows = rows[rows.n.notna()]
    model = dlc.train(rows, learner=learner, negation=False, max_rule_length=2)
    assert len(model.labels) == 10
    assert fits(model, rows)
    assert not any(getattr(test, "negated", False) for test in model.file.tests())
    assert max(len(rule.clauses) for rule in model.file.targets[0].rules) == 2


@pytest.mark.parametrize("learner", LEARNERS)
def test_one_class_and_limits_that_cannot_be_kept(learner):
    rows = mixed_rows(30, 0).assign(y="only")
    assert fits(dlc.train(rows, learner=learner), rows)
    with pytest.raises(dlc.DlcError, match="--max-rules"):
        dlc.train(contact_lenses(), learner=learner, max_rules=3)


@pytest.mark.parametrize("learner", LEARNERS)
def test_a_search_too_large_is_refused(learner):
    random = np.random.default_rng(0)
    count, length = (200_000, None) if learner == "prism" else (2_000, 6)
    rows = pd.DataFrame(random.random((count, 12))).add_prefix("x")
    rows["y"] = random.choice(["a", "b"], count)
    with pytest.raises(dlc.DlcError, match="too (large|long).*--max-rule-length"):
        dlc.train(rows, learner=learner, max_rule_length=length)
