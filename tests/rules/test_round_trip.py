"""Printing and parsing lose nothing: no name, value, number or comment."""

import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from dlc.rules.ir import Compare, Input, Member, Rule, RuleFile, Target
from dlc.rules.parser import parse
from dlc.rules.printer import format_file

STRINGS = st.text(st.characters(codec="utf-8", min_codepoint=1), min_size=1)
KEYWORDS = "if then else and or not in is has missing true abstain target input of"
NAMES = STRINGS | st.sampled_from(KEYWORDS.split())
COMMENTED = """# 1
dlc 1 # 2
# 3
input t: text#4
# 5
multilabel "#" # 6
target a: false, true # 7

    # 8
if t has "#" then true # 9 "quoted" # twice
# 10
fallback # 11
else false # 12
# 13
"""


@given(
    names=st.lists(NAMES, min_size=3, max_size=3, unique=True),
    values=st.lists(STRINGS, min_size=1, max_size=3, unique=True),
    threshold=st.floats(allow_nan=False, allow_infinity=False),
    count=st.floats(0, 1e18),
)
def test_any_name_value_and_number_comes_back(names, values, threshold, count):
    number, category, target = names
    clause = (Compare(number, "<=", threshold), Member(category, tuple(values), True))
    rules = (Rule((clause, clause[:1]), 0, (count,) * len(values)), Rule((), None))
    file = RuleFile(
        (Input(number, "number"), Input(category, "category", "loose", (target,))),
        (Target(target, tuple(values), rules),),
    )
    assert parse(format_file(file).encode()) == file


@pytest.mark.parametrize("labels", [(0, 2), (-1, 1), (False, True), ("0", "true")])
def test_labels_keep_their_type(labels):
    file = RuleFile((), (Target("y", labels, (Rule((), 1),)),))
    assert repr(parse(format_file(file)).targets[0].labels) == repr(labels)


def test_every_comment_survives_in_order_and_printing_is_stable():
    printed = format_file(parse(COMMENTED))
    assert re.findall(r"# ?\d.*", printed) == re.findall(r"# ?\d.*", COMMENTED)
    assert format_file(parse(printed)) == printed


@pytest.mark.parametrize("newline", ["\r\n", "\r"])
def test_an_editor_may_change_line_ends_and_add_a_byte_order_mark(newline):
    saved = COMMENTED.replace("\n", newline).encode("utf-8-sig")
    assert format_file(parse(saved)) == format_file(parse(COMMENTED))
