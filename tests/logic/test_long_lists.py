"""The short cuts for long lists give the answers of the plain methods."""

from random import Random

import pytest

from dlc.differential.samples import random_rows
from dlc.logic import index, reach, review
from dlc.logic.rows import RowSpace
from dlc.rules.interpreter import read_row, rule_matches, rule_numbers
from dlc.rules.parser import parse
from tests.random_lists import random_file


@pytest.fixture
def everything_is_long(monkeypatch):
    monkeypatch.setattr(index, "BLOCK", 7)
    monkeypatch.setattr(reach, "_PATIENCE", 3)
    for module in (reach, review):
        monkeypatch.setattr(module, "WINDOW", 3)


def long_file(seed):
    return random_file(Random(seed), 40, 1 + seed % 5, pool=4, lengths=(2, 4))


@pytest.mark.parametrize("seed", range(30))
def test_the_index_finds_the_first_match_in_any_range(seed, everything_is_long):
    file, random = long_file(seed), Random(seed)
    rules, rule_index = file.targets[0].rules, index.RuleIndex(file)
    for row in random_rows(file, random, 60):
        values = read_row(file, row)
        positions = range(*sorted(random.choices(range(len(rules) + 1), k=2)))
        for order in (positions, positions[::-1]):
            matching = (p for p in order if rule_matches(file, rules[p], values))
            assert rule_index.first_match(row, order) == next(matching, None)


@pytest.mark.parametrize("seed", range(30))
def test_forgetting_rules_changes_no_answer(seed, everything_is_long):
    file = long_file(seed)
    whole, space = RowSpace(file), reach.Reach(file)
    for number, rule in file.targets[0].numbered():
        can_fire = space.possible(space.matches(rule))
        assert can_fire == whole.possible(whole.matches(rule))
        if can_fire:
            assert rule_numbers(file, space.row()) == (number,)
        for test in rule.tests:
            assert space.possible(-space.passes(test)) == whole.possible(
                -whole.passes(test)
            )
        whole.require(-whole.matches(rule))
        space.descend(can_fire)


@pytest.mark.parametrize("seed", range(30))
def test_the_rules_named_as_shadows_do_take_every_row(seed, everything_is_long):
    file = long_file(seed)
    rules, space = file.targets[0].rules, RowSpace(file)
    fires = space.fires(rules)
    for position, found in enumerate(review.analyse(file)):
        is_dead = bool(found.shadowed_by or found.contradiction)
        assert is_dead != space.possible(fires[position])
        if found.shadowed_by:
            misses = [-space.matches(rules[p]) for p in found.shadowed_by]
            assert max(found.shadowed_by) < position
            assert not space.possible(space.matches(rules[position]), *misses)


def test_a_large_set_takes_a_few_questions(monkeypatch):
    def members(values):
        return "{" + ", ".join(f'"v{n}"' for n in values) + "}"

    file = parse(
        "dlc 1\ninput c: category\ntarget y: 0, 1\n"
        f"if c in {members(range(2000))} then 1\n"
        f"if c in {members(range(0, 4000, 2))} then 0\nelse 1"
    )
    questions, possible = [], RowSpace.possible
    monkeypatch.setattr(
        RowSpace, "possible", lambda *a: questions.append(a) or possible(*a)
    )
    ((settled,),) = list(review.analyse(file))[1].settled
    assert settled.values == tuple(f"v{n}" for n in range(0, 2000, 2))
    assert len(questions) < 30
