"""What is needless or unreachable in each rule of one list, whatever the data.

Two spaces are kept: every row, to judge a rule by itself and to name what shadows it, and
the rows that reach the current rule, which shrinks on the way down.
"""

from collections.abc import Iterator
from typing import NamedTuple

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
    (target,) = file.targets
    anywhere, reaching = RowSpace(file), RowSpace(file)
    misses: list[int] = []
    for rule in target.rules:
        if reaching.possible(reaching.matches(rule)):
            alone = trim(anywhere, rule.clauses)
            yield Analysis((), (), alone.dropped, trim(reaching, alone.kept).dropped)
            reaching.require(-reaching.matches(rule))
            misses.append(-anywhere.matches(rule))
        else:
            yield _why_dead(anywhere, rule, misses)
            misses.append(0)


def _why_dead(space: RowSpace, rule: Rule, misses: list[int]) -> Analysis:
    """`misses` has, for each rule above, "it does not match", or 0 if it is dead too."""
    clauses = [space.passes_any(clause) for clause in rule.clauses]
    if space.possible(*clauses):
        shadows = space.culprits(clauses, list(filter(None, misses)))
        return Analysis(shadowed_by=tuple(map(misses.index, shadows)))
    clash = space.culprits([], clauses)
    return Analysis(contradiction=tuple(rule.clauses[clauses.index(c)] for c in clash))
