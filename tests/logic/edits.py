"""Small changes to a list, of the kinds that an edit or a faulty compiler makes."""

import math
from dataclasses import replace

from dlc.rules.ir import Compare, Has, Member, Missing

_STRICTNESS = {"<": "<=", "<=": "<", ">": ">=", ">=": ">"}


def edited(file):
    """Each (kind of change, file) that is one change away from a one-target file."""
    (target,) = file.targets
    rules = target.rules
    numbers = tuple(number for number, _ in target.numbered())

    def with_rules(*new, at, numbers=numbers):
        changed = (*rules[:at], *new, *rules[at + len(new) :])
        return replace(file, targets=(replace(target, rules=changed, numbers=numbers),))

    for at, rule in enumerate(rules[:-1]):
        for kind, clauses in _edited_clauses(rule.clauses):
            yield kind, with_rules(replace(rule, clauses=clauses), at=at)
        if rules[at + 1].clauses:
            swapped = (*numbers[:at], numbers[at + 1], numbers[at], *numbers[at + 2 :])
            yield "swap", with_rules(rules[at + 1], rule, at=at, numbers=swapped)


def _edited_clauses(clauses):
    for i, clause in enumerate(clauses):
        if len(clauses) > 1:
            yield "dropped test", (*clauses[:i], *clauses[i + 1 :])
        for j, test in enumerate(clause):
            changes = list(_edited_test(test))
            if len(clause) > 1:
                changes.append(("dropped test", ()))
            for kind, tests in changes:
                changed = (*clause[:j], *tests, *clause[j + 1 :])
                yield kind, (*clauses[:i], changed, *clauses[i + 1 :])


def _edited_test(test):
    if isinstance(test, Compare):
        yield "strictness", [replace(test, operator=_STRICTNESS[test.operator])]
        for end in (-math.inf, math.inf):
            yield "ulp", [replace(test, threshold=math.nextafter(test.threshold, end))]
    if isinstance(test, Member) and len(test.values) > 1:
        yield "dropped test", [replace(test, values=test.values[:-1])]
    if isinstance(test, Has):
        yield "strictness", [replace(test, times=test.times + 1)]
    elif not isinstance(test, Missing):
        yield "dropped guard", [test, Missing(test.input)]
