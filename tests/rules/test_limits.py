"""Each stated limit admits a file at the limit and refuses one past it."""

import pytest

from dlc.errors import DlcError
from dlc.rules import parser
from dlc.rules.conditions import MAX_DIGITS, MAX_TIMES, MAX_WORD_LENGTH
from dlc.rules.parser import MAX_BYTES, MAX_LINES, MAX_RULES, parse, read_file


def listing(*conditions):
    rules = "".join(f"if {condition} then 1\n" for condition in conditions)
    return f"dlc 1\ninput t: text\ninput c: category\ntarget y: 0, 1\n{rules}else 0"


@pytest.mark.parametrize(
    "limit, condition",
    [
        (MAX_TIMES, lambda n: f't has {n} of "w"'),
        (MAX_DIGITS, lambda n: f"t has digits {n}"),
        (MAX_WORD_LENGTH, lambda n: f't has "{"w" * n}"'),
    ],
)
def test_limits_of_a_text_test(limit, condition):
    assert parse(listing(condition(limit))).conditions == 1
    with pytest.raises(DlcError, match=f":5: .*{limit}"):
        parse(listing(condition(limit + 1)))


def test_ten_thousand_rules_load():
    file = parse(listing(*(f'c = "{n}"' for n in range(10_000))))
    assert file.conditions == 10_000


def test_too_many_rules():
    with pytest.raises(DlcError, match=f":{MAX_RULES + 5}: over the limit"):
        parse(listing(*['c = "a"'] * (MAX_RULES + 1)))


def test_too_many_conditions():
    values = ",".join(f'"{n}"' for n in range(parser.MAX_CONDITIONS))
    with pytest.raises(DlcError, match=":6: over the limit of 500,000 conditions"):
        parse(listing(f"c in {{{values}}}", 'c = "a"'))


def test_too_many_lines():
    assert parse("\n" * (MAX_LINES - 5) + listing()).conditions == 0
    with pytest.raises(DlcError, match="over the limit of 500,000 lines"):
        parse("\n" * (MAX_LINES - 4) + listing())


def test_too_many_bytes(tmp_path):
    path = tmp_path / "large.rules"
    path.write_text(listing() + " #".ljust(MAX_BYTES, "x"))
    with pytest.raises(DlcError, match="over the limit of 32 MB"):
        read_file(path)


@pytest.mark.parametrize(
    "condition",
    ["(" * 100_000, 'c = "' + "\\" * 100_001, "t has " + "9" * 100_000],
    ids=["brackets", "backslashes", "digits"],
)
def test_a_huge_mistake_gets_a_short_message(condition):
    with pytest.raises(DlcError, match=":5: ") as caught:
        parse(listing(condition))
    assert len(str(caught.value)) < 1000
