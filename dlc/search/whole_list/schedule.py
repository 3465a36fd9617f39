"""Decides what the annealing kernel does next: descents, restarts and limits.

A descent starts at a multiple of the price, so that the rules that matter most are
found first, and cools to the price itself. Raising the price on a finished list melts
its weakest rules, and descending again regrows them differently.
"""

import math
from dataclasses import dataclass, replace

from dlc import progress
from dlc.rules.ir import Rule
from dlc.search.literals import Literals
from dlc.search.problem import Problem
from dlc.search.whole_list.annealing import anneal, totals
from dlc.search.whole_list.objective import Objective, typical_weight
from dlc.search.whole_list.settling import settle
from dlc.search.whole_list.state import (
    Draft,
    Terms,
    copy_draft,
    entries_of,
    make_data,
    make_draft,
    make_scratch,
)

MAX_RULES = 2000
UNLIMITED = 2**62

_HEAT = 0.4  # in prices of a condition, as is the next
_MIXING_PRICE = 0.3
_SAMPLE = 300
_ROUNDS, _SHORT_ROUNDS = 8, 4
_TOLERANCE = 0.005  # a round that gains a smaller share of the objective is the last
_SMALL_ROWS, _FEW_LITERALS = 3000, 200
_SPARE_WORK = 1_500_000  # rows times rules, for all the descents after the first
_LIMITED_HEAT = 3  # times hotter where a limit binds, to trade one rule for another


@dataclass(frozen=True)
class Limits:
    rules: int = UNLIMITED
    conditions: int = UNLIMITED
    length: int = UNLIMITED


@dataclass(frozen=True)
class Found:
    """A list, with what it takes to compare it with another."""

    draft: Draft
    loss: float
    errors: float
    units: float  # the conditions, each times its markup
    conditions: int
    rules: int

    def within(self, limits: Limits) -> bool:
        return self.rules <= limits.rules and self.conditions <= limits.conditions

    def score(self, price: float) -> float:
        return self.loss + price * self.units

    def copy(self) -> "Found":
        return replace(self, draft=copy_draft(self.draft))


class Search:
    """Methods that take a `Found` edit its draft, and return it measured afresh."""

    def __init__(
        self, problem: Problem, literals: Literals, seed: int, thrift: float = 1.0
    ) -> None:
        rows = problem.table.rows
        self.problem = replace(
            problem, weights=problem.weights / typical_weight(problem)
        )
        self.seed, self.capacity = seed, min(MAX_RULES, rows)
        self.use(literals)
        sizes = self.problem.class_weights()
        baseline = float(sizes.sum() - sizes.max())
        self.objective = Objective(
            rows, problem.classes, len(literals), baseline, thrift
        )
        self.rounds = 0

    def use(self, literals: Literals) -> None:
        self.literals, self.data = literals, make_data(self.problem, literals)
        self.scratch = make_scratch(self.data, self.capacity, self.seed)

    def run(self, limits: Limits, tries: int) -> Found:
        """The best list found, with at most `tries` more descents after the first."""
        best = self.explore(limits, tries)
        if not best.within(limits):
            best = self.squeeze(best, limits, 1 + 5 * tries)
        return best

    def written(self, found: Found, limits: Limits) -> tuple[Rule, ...]:
        """The list as rules, with exact thresholds. This ends the search."""
        table = self.problem.table
        if settled := settle(table, self.literals, self.data, found.draft):
            self.use(settled[0])
            found = self.measured(make_draft(self.data, self.capacity, settled[1]))
            # Rules that only patched a coarse threshold no longer pay, and go.
            for _ in range(2):
                found = self.round(found, limits, 1.0, 0.0)
        rules = []
        for slot in found.draft.order[: found.rules + 1]:
            clauses: list[list[int]] = []
            for entry in entries_of(found.draft, slot).tolist():
                joined = clauses.pop() if entry & 1 else []
                clauses.append([*joined, entry >> 1])
            label = int(found.draft.labels[slot])
            rules.append(Rule(self.literals.written(clauses), label))
        progress.advance("searching", 1, 1)
        return tuple(rules)

    def explore(self, limits: Limits, tries: int) -> Found:
        """Search with no limit on size, until the list is done or outgrows `limits`."""
        free, rows = Limits(length=limits.length), self.objective.rows
        best = self.converge(self.descend(self.empty(), free, 3.0, _ROUNDS), limits)
        # Words have prices of their own, which suit rare topics already.
        wordless = all(feature.pattern is None for feature in self.literals.features)
        if wordless and self.objective.leaves_rare_class(
            best.errors, self.data.weights.sum()
        ):
            self.objective = replace(self.objective, ranking=True)
            best = self.descend(self.empty(), free, 2.0, _ROUNDS)
        if tries and rows < _SMALL_ROWS and self.is_noisy(best):
            if self.objective.literals < _FEW_LITERALS:
                best = self.better(best, self.hopeful_start(free))
            if self.is_noisy(best):
                return best  # a harder search would only fit more of the noise
        for step in range(min(tries, _SPARE_WORK // (rows * (best.rules + 1)))):
            if not best.within(limits):
                break
            if step % 3 == 0:
                found = self.descend(self.empty(), free, 3.0, _ROUNDS)
            else:
                found = self.descend(best.copy(), free, 4.0, _SHORT_ROUNDS)
            found = self.converge(found, limits)
            same_size = found.conditions == best.conditions
            if same_size and math.isclose(found.loss, best.loss):
                break  # two descents agree
            best = self.better(best, found)
        return best

    def hopeful_start(self, limits: Limits) -> Found:
        """Search as if the data were clean, and then charge the true price.

        A concept that no short list approximates looks like noise until it is learned.
        """
        found, clean_price = self.empty(), self.objective.clean_price
        for _ in range(_ROUNDS):
            found = self.round(found, limits, clean_price / self.price(found), _HEAT)
        return self.converge(self.descend(found, limits, 1.5, _SHORT_ROUNDS), limits)

    def squeeze(self, found: Found, limits: Limits, tries: int) -> Found:
        """The best list within limits that `found` breaks.

        Each try raises prices until the list fits, then spends what is left of the
        limits. The next is let out a little beyond the limits again.
        """
        markup = self.price(found) / self.objective.clean_price
        self.objective = replace(self.objective, limited=True)
        loose = replace(
            limits,
            rules=limits.rules + limits.rules // 3 + 1,
            conditions=limits.conditions + limits.conditions // 3 + 3,
        )
        best = self.descend(self.empty(), limits, 3 * markup, _ROUNDS)
        affordable = 10 * _SPARE_WORK // (self.objective.rows * (best.rules + 1))
        for step in range(min(tries, 1 + affordable)):
            if step:
                markup = max(1.0, markup / 2)
                start = self.empty() if step % 2 else best.copy()
                found = self.descend(start, loose, 2 * markup, _SHORT_ROUNDS, markup)
            while not found.within(limits):
                markup *= 1.25
                if found.conditions > limits.conditions:
                    found = self.round(found, loose, markup, _HEAT)
                else:
                    found = self.round(found, loose, 1.0, _HEAT, rule_markup=markup)
            best = self.better(best, self.descend(found, limits, markup, _SHORT_ROUNDS))
        return best

    def descend(
        self, found: Found, limits: Limits, first: float, rounds: int, last: float = 1.0
    ) -> Found:
        """Cool from `first` times the price to `last` times, and tidy up."""
        for done in range(rounds):
            left = 1 - done / (rounds - 1)
            markup = last * (first / last) ** left
            found = self.round(found, limits, markup, _HEAT * max(left, 0.02))
        return self.round(found, limits, last, 0.0)

    def converge(self, found: Found, limits: Limits) -> Found:
        """Go on while a round makes a real difference and the list is within limits."""
        free = Limits(length=limits.length)
        while found.within(limits):
            before, price = found, self.price(found)
            found = self.round(found, free, 1.0, _HEAT / 50)
            if before.score(price) <= found.score(price) * (1 + _TOLERANCE):
                break
        return found

    def round(
        self,
        found: Found,
        limits: Limits,
        markup: float,
        heat: float,
        rule_markup: float = 0.0,
    ) -> Found:
        """Revise each rule once and, unless cold, try some new ones."""
        price = self.price(found) * markup
        terms = Terms(
            self.objective.sharpness,
            price,
            price * rule_markup,
            # One who limits a rule's length wants few tests, not tests in brackets.
            price * _MIXING_PRICE if limits.length == UNLIMITED else math.inf,
            limits.conditions,
            min(limits.rules, self.capacity),
            limits.length,
            _SAMPLE,
            3.0 if self.objective.ranking else 0.3,
        )
        heat *= _LIMITED_HEAT if self.objective.limited else 1
        additions = 4 + found.rules * 3 // 10 if heat else 0
        anneal(self.data, found.draft, self.scratch, terms, additions, heat * price)
        self.rounds += 1
        # How many rounds are to come is not known, but it is seldom many more.
        progress.advance("searching", self.rounds, self.rounds + _ROUNDS)
        return self.measured(found.draft)

    def price(self, found: Found) -> float:
        return self.objective.price(found.errors, found.conditions)

    def is_noisy(self, found: Found) -> bool:
        return self.objective.is_noisy(found.errors, found.conditions)

    def better(self, old: Found, new: Found) -> Found:
        price = min(self.price(old), self.price(new))
        return new if new.score(price) <= old.score(price) else old

    def empty(self) -> Found:
        return self.measured(make_draft(self.data, self.capacity))

    def measured(self, draft: Draft) -> Found:
        return Found(draft, *totals(self.data, draft, self.objective.sharpness))
