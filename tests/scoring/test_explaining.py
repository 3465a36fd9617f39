"""An explanation names the rule that fired and where each earlier rule failed."""

from dlc.rules.parser import parse
from dlc.scoring.batch import fired_rules
from dlc.scoring.explaining import explanations
from tests.scoring.test_batch import table_of

INPUTS = """dlc 1
    input age: number
    input "home town": category
    input member: boolean
    input note: text
    """


def explained(rules, *rows):
    file = parse(INPUTS + rules)
    table = table_of(file, [dict(zip(file.input_named, row)) for row in rows])
    return explanations(file, table, fired_rules(file, table))


def test_each_kind_of_value():
    rules = """target y: "no", "yes"
        if age > 1 and age < 9 and "home town" != "Ely" then "yes"
        if (note has "crew" or member = true) then abstain
        else "no"
        """
    rows = (4.5, "Rye", None, ""), (4, "Ely", False, "Crew, crew"), (None,) * 4
    assert explained(rules, *rows) == [
        'rule 1 fired: age > 1 and age < 9 and "home town" != "Ely" '
        '[age is 4.5, "home town" is "Rye"]',
        'rule 2 fired: (note has "crew" or member = true) '
        '[note has "crew" 2 times, member is false]; '
        'rule 1 failed: "home town" != "Ely" ["home town" is "Ely"]',
        "rule 3 fired: else; rule 1 failed: age > 1 [age is missing]; "
        'rule 2 failed: (note has "crew" or member = true) '
        '[note has "crew" 0 times, member is missing]',
    ]


def test_topics_that_no_rule_matches_are_left_out():
    rules = """multilabel "|"
        target old: false, true
        if age > 60 then true
        else false
        target adult: false, true
        if age > 17 then true
        else false
        """
    assert explained(rules, [70], [20], [3]) == [
        "topic old: rule 1 fired: age > 60 [age is 70] | "
        "topic adult: rule 1 fired: age > 17 [age is 70]",
        "topic adult: rule 1 fired: age > 17 [age is 20]",
        "no topic has a matching rule",
    ]
