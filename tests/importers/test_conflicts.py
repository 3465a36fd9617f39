"""An unordered set, lowered to a list, means what the set meant on every row."""

from dataclasses import replace
from random import Random

import pytest

import dlc
from dlc.differential.samples import random_rows
from dlc.importers.rule_sets import abstaining_on_conflicts
from dlc.rules.interpreter import read_row, rule_matches, rule_numbers
from dlc.rules.parser import parse
from dlc.rules.printer import format_file
from tests.random_lists import random_file

SET = """dlc 1
input x: number
target y: "a", "b"
if x > 0 then "a" [3, 1]  # mine
if x < 5 then "b" [1, 9]
"""


@pytest.mark.parametrize("seed", range(60))
def test_abstaining_exactly_where_matching_rules_disagree(seed):
    file = random_file(Random(seed), 6, 3)
    lowered = parse(format_file(abstaining_on_conflicts(file)))
    for row in random_rows(file, Random(seed), 60):
        values = read_row(file, row)
        for old, new, n in zip(
            file.targets, lowered.targets, rule_numbers(lowered, row)
        ):
            *rules, otherwise = old.rules
            said = {r.outcome for r in rules if rule_matches(file, r, values)}
            first, *others = said or {otherwise.outcome}
            assert new.rules[n - 1].outcome == (None if others else first)


def test_popularity_comes_from_the_counts_or_from_data(cli, tmp_path):
    path = tmp_path / "set.rules"
    path.write_text(SET)
    rows = {"x": [-1.0, 2.0, 9.0, None]}

    def answers(*data, **options):
        return dlc.import_rules(path, *data, **options).predict(rows).tolist()

    assert answers() == ["b", None, "a", None]
    assert answers(conflicts="popular") == ["b", "b", "a", None]
    training = {"x": [1.0, 6.0, 7.0], "y": ["b", "a", "a"]}
    assert answers(training, conflicts="popular") == ["b", "a", "a", None]
    assert "# mine" in cli("import", path, "--conflicts", "popular").stdout
    path.write_text(SET.replace(" [1, 9]", ""))
    assert ":5: " in cli("import", path, "--conflicts", "popular", status=2).stderr
    assert "is an input" in cli("import", path, "-o", path, status=2).stderr


def test_too_many_conflicts_are_refused():
    file = parse(SET + "else abstain")
    *rules, otherwise = file.targets[0].rules
    target = replace(file.targets[0], rules=(*rules * 1000, otherwise))
    with pytest.raises(dlc.DlcError, match="1,000,000 pairs.*--conflicts popular"):
        abstaining_on_conflicts(replace(file, targets=(target,)))
