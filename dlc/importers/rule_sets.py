"""An unordered rule set as a list. Where rules that disagree match one row, either:

abstain   give no answer. Each such pair of rules becomes `if A and B then abstain`,
          ahead of all the rules, whose order then no longer matters.
popular   follow the rule that matched the most training rows, by sorting on that.
"""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cache, reduce
from operator import and_

from dlc.errors import DlcError
from dlc.logic.merging import conjoin
from dlc.logic.regions import Regions, Variable, set_bits
from dlc.rules.ir import Comments, Input, Rule, RuleFile, Target
from dlc.rules.parser import MAX_CONDITIONS, MAX_RULES, parse

CONFLICTS = ("abstain", "popular")
MAX_SET_RULES = 20_000


def parse_set(text: str, source: str) -> RuleFile:
    """A set is written like a list. Without an `else`, unmatched rows get no answer."""
    if re.search(r"(?:^|[\r\n])[ \t]*else\b", text):
        return parse(text, source)
    return parse(text + "\nelse abstain\n", source)


def written_matches(file: RuleFile, source: str) -> list[list[float]]:
    """The training rows of each rule, by the counts that the set itself gives."""
    for rule in (rule for target in file.targets for rule in target.rules[:-1]):
        if rule.counts is None:
            raise DlcError(
                f"{source}:{rule.line}: this rule has no counts, so its popularity is "
                "unknown; give the training rows with --data, or write [counts]"
            )
    return [[sum(r.counts or ()) for r in t.rules[:-1]] for t in file.targets]


def by_popularity(file: RuleFile, matches: Sequence[Sequence[float]]) -> RuleFile:
    """`matches` has, for each target, the training rows that each rule matches."""

    def ranked(target: Target, rows: Sequence[float]) -> Target:
        pairs = sorted(zip(rows, target.rules), key=lambda pair: -pair[0])
        return replace(target, rules=(*(rule for _, rule in pairs), target.rules[-1]))

    return replace(file, targets=tuple(map(ranked, file.targets, matches)))


def abstaining_on_conflicts(file: RuleFile) -> RuleFile:
    targets = (_abstaining(target, file.input_named) for target in file.targets)
    return replace(file, targets=tuple(targets))


def _abstaining(target: Target, inputs: Mapping[str, Input]) -> Target:
    rules = target.rules[:-1]
    if len(rules) > MAX_SET_RULES:
        raise _too_many(f"the set has more than {MAX_SET_RULES:,} rules")
    rivals = list(_rivals(rules, inputs))
    pairs = sum(later.bit_count() for later in rivals)
    if pairs + len(target.rules) > MAX_RULES:
        raise _too_many(f"{pairs:,} pairs of rules conflict (limit: {MAX_RULES:,})")
    conflicts: dict[frozenset, Rule] = {}
    conditions = target.conditions
    for first, later in zip(rules, rivals):
        for second in (rules[index] for index in set_bits(later)):
            clauses = conjoin(inputs, first.clauses + second.clauses)
            if clauses is None:
                continue
            note = f" lines {first.line} and {second.line} of the set disagree"
            # Rules that pass every row have no merged clauses; only an `else` may not.
            rule = Rule(clauses or first.clauses, None, comments=Comments(beside=note))
            if conflicts.setdefault(frozenset(rule.clauses), rule) is rule:
                conditions += rule.conditions
            if conditions > MAX_CONDITIONS:
                raise _too_many(f"conflicts need over {MAX_CONDITIONS:,} conditions")
    return replace(target, rules=(*conflicts.values(), *target.rules))


def _too_many(cause: str) -> DlcError:
    return DlcError(f"{cause}; use --conflicts popular, which adds no rules")


def _rivals(rules: Sequence[Rule], inputs: Mapping[str, Input]) -> Iterator[int]:
    """For each rule, as bits, the later ones that disagree with it and may overlap."""
    regions = Regions.of(inputs, rules)
    boxes = [regions.hull(rule.clauses) for rule in rules]
    answering: dict[int | None, int] = {}
    holding: dict[Variable, dict[int, int]] = defaultdict(dict)
    for index, (rule, box) in enumerate(zip(rules, boxes)):
        answering[rule.outcome] = answering.get(rule.outcome, 0) | 1 << index
        for variable, mask in box.items():
            holding[variable][mask] = holding[variable].get(mask, 0) | 1 << index

    ruled_out = regions.ruled_out(dict(enumerate(boxes)))

    @cache
    def apart(variable: Variable, mask: int) -> int:
        """The rules that share no region with the mask, by the shorter of two ways."""
        if isinstance(variable, str) and mask.bit_count() < len(holding[variable]):
            return reduce(and_, (ruled_out[variable][r] for r in set_bits(mask)), -1)
        return sum(bits for m, bits in holding[variable].items() if not m & mask)

    for index, (rule, box) in enumerate(zip(rules, boxes)):
        rivals = ((1 << len(rules)) - (2 << index)) & ~answering[rule.outcome]
        for variable, mask in box.items():
            rivals &= ~apart(variable, mask)
        yield rivals
