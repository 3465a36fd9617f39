"""A Boolean circuit over an incremental SAT solver.

A literal is a non-zero integer, and its negative is its opposite. Each gate is tied to
its operands in both directions and built once, so equal conditions get equal literals.
"""

from bisect import bisect_left
from collections.abc import Iterable, Sequence

import pysolvers
from pysat.solvers import Minisat22

from dlc.errors import DlcError

TRUE, FALSE = 1, -1

# The question is NP-complete, so a list can be written that no solver gets through.
MAX_CONFLICTS = 1_000_000
_SLICE = 20_000_000  # propagations, a second or two, between chances to heed a signal
# Each member of a core costs a question, and nobody reads a long one.
MAX_MINIMISED = 30


class TooHard(DlcError):
    """The solver reached its limit on one question."""


class Formula:
    def __init__(self) -> None:
        self.clear()

    def clear(self) -> None:
        """Begin again, with no literal and no requirement."""
        self._solver = Minisat22(bootstrap_with=[[TRUE]])
        self._variables = 1
        self._gates: dict[tuple[int, ...], int] = {}
        self._model: list[int] | None = None

    def variable(self) -> int:
        self._variables += 1
        return self._variables

    def ladder(self, steps: int) -> list[int]:
        """A number from 0 to `steps` in unary: item i says that it exceeds i."""
        rungs = [self.variable() for _ in range(steps)]
        for lower, higher in zip(rungs, rungs[1:]):
            self.require(-higher, lower)
        return rungs

    def height(self, ladder: Sequence[int]) -> int:
        """The number that a ladder holds in the last solution."""
        model = self._solution()
        return bisect_left(ladder, True, key=lambda rung: model[rung - 1] < 0)

    def all_of(self, literals: Iterable[int]) -> int:
        operands = tuple(sorted(set(literals) - {TRUE}))
        if FALSE in operands:
            return FALSE
        if len(operands) <= 1:
            return operands[0] if operands else TRUE
        if operands not in self._gates:
            gate = self._gates[operands] = self.variable()
            for operand in operands:
                self.require(-gate, operand)
            self.require(gate, *(-operand for operand in operands))
        return self._gates[operands]

    def any_of(self, literals: Iterable[int]) -> int:
        return -self.all_of(-literal for literal in literals)

    def differ(self, first: Sequence[int], second: Sequence[int]) -> int:
        """True where two numbers, given by their bits, are unequal."""
        return self.any_of(
            self.all_of((sign * a, -sign * b))
            for a, b in zip(first, second, strict=True)
            for sign in (1, -1)
            if a != b
        )

    def require(self, *literals: int) -> None:
        """From now on, at least one of the literals holds."""
        self._solver.add_clause(literals)

    def prefer(self, literals: Iterable[int]) -> None:
        """Make these true where a solution leaves the choice open."""
        self._solver.set_phases(list(literals))

    def possible(self, *literals: int) -> bool:
        """Whether the literals can all hold. If so, `holds` reads the solution."""
        self._model = None
        left = MAX_CONFLICTS
        limit = self._solver.accum_stats()["conflicts"] + left
        while left > 0:
            self._solver.conf_budget(left)
            self._solver.prop_budget(_SLICE)
            try:
                answer = self._solver.solve_limited(literals)
            except pysolvers.error as error:  # how the solver reports Ctrl-C
                raise KeyboardInterrupt from error
            if answer is not None:
                return answer
            left = limit - self._solver.accum_stats()["conflicts"]
        raise TooHard(
            "the rules overlap in too many ways to analyse: one question took over "
            f"{MAX_CONFLICTS:,} solver steps; shorten or split the list"
        )

    def holds(self, literal: int) -> bool:
        return self._solution()[abs(literal) - 1] == literal

    def _solution(self) -> list[int]:
        if self._model is None:
            model: list[int] = self._solver.get_model()
            # The solver leaves out the last variables if no clause mentions them.
            model.extend(range(-len(model) - 1, -self._variables - 1, -1))
            self._model = model
        return self._model

    def culprits(self, given: Sequence[int], suspects: Sequence[int]) -> list[int]:
        """Some `suspects` that rule out `given`; if few, there is none to spare.

        All the suspects together must rule it out. Earlier ones are kept by preference.
        """
        self.possible(*given, *suspects)
        core = set(self._solver.get_core() or ())
        needed = [literal for literal in dict.fromkeys(suspects) if literal in core]
        for literal in needed[::-1] if len(needed) <= MAX_MINIMISED else ():
            rest = [other for other in needed if other != literal]
            if not self.possible(*given, *rest):
                needed = rest
        return needed
