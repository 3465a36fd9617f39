"""Finds the parts of a condition that decide nothing among the rows that reach it.

Parts are tried one at a time, from the last, and each that is dropped stays dropped, so
they can all go together.
"""

from dataclasses import replace
from typing import NamedTuple

from dlc.logic.rows import RowSpace
from dlc.rules.ir import Clause, Member


class Trimmed(NamedTuple):
    kept: tuple[Clause, ...]
    dropped: tuple[Clause, ...]  # whole clauses, alternatives, and members of a set


def trim(space: RowSpace, clauses: tuple[Clause, ...]) -> Trimmed:
    """The rows in question are those that `space` still allows."""
    kept, dropped = list(clauses), []
    for index in reversed(range(len(kept))):
        clause = kept.pop(index)
        rest = [space.passes_any(other) for other in kept]
        if not space.possible(*rest, -space.passes_any(clause)):
            dropped.append(clause)
            continue
        tests = list(clause)
        for place in reversed(range(len(tests))):
            test = tests.pop(place)
            decisive = [*rest, *(-space.passes(other) for other in tests)]
            if tests and not space.possible(*decisive, space.passes(test)):
                dropped.append((test,))
                continue
            if isinstance(test, Member) and (spare := _spare(space, test, decisive)):
                dropped.append((replace(test, values=tuple(spare)),))
                values = tuple(value for value in test.values if value not in spare)
                test = replace(test, values=values)
            tests.insert(place, test)
        kept.insert(index, tuple(tests))
    return Trimmed(tuple(kept), tuple(dropped[::-1]))


def _spare(space: RowSpace, test: Member, decisive: list[int]) -> dict[str, None]:
    """The values of a set that no row has where the set decides; never all of them."""
    if len(test.values) == 1:
        return {}
    spare, seen = [], set()
    for value in test.values:
        has_it = space.passes(Member(test.input, (value,)))
        if has_it in seen or not space.possible(*decisive, has_it):
            spare.append(value)
        seen.add(has_it)  # a loose category can name one value in two spellings
    return dict.fromkeys(spare[1:] if len(spare) == len(test.values) else spare)
