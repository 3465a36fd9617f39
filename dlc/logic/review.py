"""What is needless or unreachable in each rule of one list, whatever the data.

Two spaces are kept: every row, to judge a rule by itself and to name what shadows it, and
the rows that reach the current rule, which shrinks on the way down.
"""

from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

from dlc.logic.reach import WINDOW, Reach
from dlc.logic.redundancy import trim
from dlc.logic.rows import RowSpace
from dlc.rules.ir import Clause, Rule, RuleFile


class Analysis(NamedTuple):
    contradiction: tuple[Clause, ...] = ()  # clauses that no row passes together
    shadowed_by: tuple[int, ...] = ()  # positions of rules that take all its rows
    redundant: tuple[Clause, ...] = ()  # decide nothing, even with the rule alone
    settled: tuple[Clause, ...] = ()  # decide nothing, given the rules above


def analyse(file: RuleFile) -> Iterator[Analysis]:
    """One for each rule of the file's only target."""
    rules, anywhere, reaching = file.targets[0].rules, RowSpace(file), Reach(file)
    misses = cache(lambda position: -anywhere.matches(rules[position]))
    for position, rule in enumerate(rules):
        if position % WINDOW == 0:
            anywhere.clear()
            misses.cache_clear()
        can_fire = reaching.possible(reaching.matches(rule))
        if not can_fire:
            above = sorted(reaching.above)
            yield _why_dead(anywhere, rule, dict(zip(map(misses, above), above)))
        elif trim(reaching, rule.clauses).dropped:
            alone = trim(anywhere, rule.clauses)
            yield Analysis((), (), alone.dropped, trim(reaching, alone.kept).dropped)
        else:
            yield Analysis()
        reaching.descend(can_fire)


def _why_dead(space: RowSpace, rule: Rule, above: dict[int, int]) -> Analysis:
    """`above` has the position of each rule that may be to blame, by "it misses"."""
    clauses = [space.passes_any(clause) for clause in rule.clauses]
    if space.possible(*clauses):
        shadows = space.culprits(clauses, list(above))
        return Analysis(shadowed_by=tuple(above[miss] for miss in shadows))
    clash = space.culprits([], clauses)
    return Analysis(contradiction=tuple(rule.clauses[clauses.index(c)] for c in clash))
