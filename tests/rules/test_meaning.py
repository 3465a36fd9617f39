"""The reference interpreter, against answers worked out from the definition."""

import math

import numpy as np
import pytest

from dlc.errors import DlcError
from dlc.rules.interpreter import rule_numbers
from dlc.rules.parser import parse

GAPS = [None, math.nan, ""]
EDGE = 0.51548230441328713
BELOW, ABOVE = math.nextafter(EDGE, 0), math.nextafter(EDGE, 1)


def passes(kind, condition, cell):
    file = parse(
        f"dlc 1\ninput x: {kind}\ntarget y: 0, 1\nif {condition} then 1\nelse 0"
    )
    return rule_numbers(file, {"x": cell}) == (1,)


@pytest.mark.parametrize(
    "kind, condition, passing, failing",
    [
        ("number", f"x < {EDGE}", [BELOW, -math.inf], [EDGE, *GAPS]),
        ("number", f"x <= {EDGE}", [EDGE, repr(EDGE)], [ABOVE, *GAPS]),
        ("number", f"x > {EDGE}", [ABOVE, math.inf], [EDGE, *GAPS]),
        ("number", f"x >= {EDGE}", [EDGE, " +1e3 ", "1."], [BELOW, ".5", *GAPS]),
        ("number", "x > 0.1", [np.float32(0.1)], [0.1]),
        ("number", "x is missing", [*GAPS, "  "], [0, -0.0, "0"]),
        ('number missing "?", "-9"', "x is missing", [" ? ", -9, "-9.0"], [9]),
        ("category", 'x = "a"', ["a"], ["A", " a", *GAPS]),
        ("category", 'x != "a"', ["unseen", " "], ["a", *GAPS]),
        ("category", 'x in {"1", "true"}', [1, 1.0, "1", True], [1.5, "1.0"]),
        ("category", 'x not in {"a", "b"}', ["c"], ["a", "b", *GAPS]),
        ("category loose", 'x = " Été"', ["ÉTÉ ", "été"], ["ete", "\tété"]),
        ('category loose missing "NA"', 'x != "a"', ["b"], [" na", "A", " "]),
        ('category missing "NA"', "x is not missing", ["na"], ["NA", *GAPS]),
        ("boolean", "x = true", [True, np.True_, 1, " TRUE", "1"], [False, *GAPS]),
        ("boolean", "x = false", [False, 0.0, "False"], [True, *GAPS]),
        ("text", 'x has "Café"', ["“CAFÉ”!"], ["cafés", "cafe", *GAPS]),
        ("text", 'x lacks "a"', ["ab", *GAPS], ["b,a"]),
        ("text", 'x has 2 of prefix "a"', ["a ab"], ["aa", "a ba"]),
        ("text", 'x lacks 2 of "a"', ["a", None], ["a A", "a a a"]),
        ("text", "x has 2 of digits 2", ["12 a34"], ["12a34", "1 23"]),
        ("number", "(x < 0 or x is missing) and x is not missing", [-1], [1, None]),
    ],
)
def test_conditions(kind, condition, passing, failing):
    answers = [passes(kind, condition, cell) for cell in passing + failing]
    assert answers == [True] * len(passing) + [False] * len(failing)


@pytest.mark.parametrize(
    "kind, cell",
    [
        *(("number", cell) for cell in ("1,5", "1_0", "nan", "inf", "0x1", "١", "1\n")),
        *(("boolean", cell) for cell in ("yes", 2)),
    ],
)
def test_other_spellings_are_refused(kind, cell):
    with pytest.raises(DlcError, match=f'input "x": .* is not a {kind}'):
        passes(kind, "x is missing", cell)


def test_each_target_takes_its_first_matching_rule_and_ignores_unused_inputs():
    file = parse(
        'dlc 1\ninput x: number\ninput unused: number\nmultilabel "|"\n'
        "target a: false, true\nif x > 1 then true\nif x > 0 then true\nelse false\n"
        "target b: false, true\nelse abstain"
    )
    numbers = [rule_numbers(file, {"x": x}) for x in (2, 1, 0)]
    assert numbers == [(1, 1), (2, 1), (3, 1)]


def test_the_written_label_decides_and_counts_give_the_probabilities():
    (target,) = parse(
        'dlc 1\ninput x: number\ntarget y: "a", "b"\n'
        'if x > 2 then "a" [1, 7]\nif x > 1 then "b"\nelse abstain [3, 3]'
    ).targets
    assert [(target.label(r), target.probabilities(r)) for r in target.rules] == [
        ("a", (0.2, 0.8)),
        ("b", (0.0, 1.0)),
        (None, None),
    ]
