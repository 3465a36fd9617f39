"""A file written in format 1 must keep opening, and keep its meaning."""

from pathlib import Path

import pytest

from dlc.rules.interpreter import rule_numbers
from dlc.rules.parser import read_file
from dlc.rules.printer import format_file

STORED = Path(__file__).with_name("format1.rules")
ADULT = {
    "sex": "male",
    "ticket class": "1st",
    "deck": "a",
    "age": 30,
    "member": True,
    "note": "",
}


def test_it_prints_as_it_was_stored():
    assert format_file(read_file(STORED)) == STORED.read_text("utf-8")


def test_its_size_and_probabilities_stand():
    file = read_file(STORED)
    (target,) = file.targets
    assert file.conditions == 17
    assert [rule.fallback for rule in target.rules] == [False] * 5 + [True] * 2
    assert target.probabilities(target.rules[0]) == (18 / 252, 234 / 252)


@pytest.mark.parametrize(
    "changes, number",
    [
        ({"sex": " FEMALE "}, 1),
        ({"age": "-999"}, 2),
        ({"note": "Crew, first class"}, 3),
        ({"note": "CAFÉS and “café”"}, 4),
        ({"note": "CAFÉS and “café”, call 12345"}, 7),
        ({"age": 5e20}, 5),
        ({"age": 60, "deck": "A"}, 6),
        ({"age": 60}, 7),
    ],
)
def test_its_answers_stand(changes, number):
    assert rule_numbers(read_file(STORED), ADULT | changes) == (number,)
