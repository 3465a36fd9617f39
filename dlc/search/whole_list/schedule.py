"""Decides what the annealing kernel does next: prices, restarts and limits.

The objective is errors + SHARPNESS * log loss + price * conditions. The price has two
parts. One is the information that it takes to name a literal, which a test must repay
even on clean data. The other follows the noise: the more errors remain for each
condition, the more a condition can gain by luck.

A descent starts at a multiple of the price, so that the rules that matter most are
found first, and cools to the price itself. Raising the price on a finished list melts
its weakest rules, and descending again regrows them differently.
"""

import math
from dataclasses import dataclass, replace

from dlc import progress
from dlc.search.literals import Literals
from dlc.search.problem import Problem
from dlc.search.whole_list.annealing import anneal, totals
from dlc.search.whole_list.state import (
    Draft,
    Terms,
    copy_draft,
    make_data,
    make_draft,
    make_scratch,
)

SHARPNESS = 0.5
NAMING = 0.8
LUCK = 1.1
C0 = 10
MIXING = 0.3
HEAT = 0.4
SAMPLE = 300
MIN_ADDS = 4
ADDS = 0.3
ROUNDS = 8
CROUNDS = 4
HOT = 3
CHOT = 4
LIMITED_SHARPNESS = 0.5
HOPEFUL_ROWS = 3000
HROUNDS = 5
HOPE = 1.0
HHOT = 1.5
TOLERANCE = 0.005
N0 = 0
EP = 0
KP = 0.25
MAX_RULES = 2000
UNLIMITED = 2**62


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
    conditions: int

    @property
    def rules(self) -> int:
        return int(self.draft.length[0])

    def within(self, limits: Limits) -> bool:
        return self.rules <= limits.rules and self.conditions <= limits.conditions


class Search:
    def __init__(
        self, problem: Problem, literals: Literals, seed: int, thrift: float = 1.0
    ) -> None:
        """`thrift` multiplies every price."""
        self.data = make_data(problem, literals)
        self.data.weights[:] /= _typical_weight(problem)
        self.capacity = min(MAX_RULES, problem.table.rows)
        self.scratch = make_scratch(self.data, self.capacity, seed)
        self.thrift = thrift
        self.sharpness = SHARPNESS

    def run(self, limits: Limits, starts: int, melts: int) -> Found:
        free = Limits(length=limits.length)
        best = self.converge(self.descend(self.empty(), free, HOT, ROUNDS), free, limits)
        for step in range(1, starts + melts):
            if not best.within(limits):
                break
            progress.advance("searching", step, starts + melts)
            if step >= starts:
                found = self.descend(_copied(best), free, CHOT, CROUNDS)
            elif step == 1 and len(self.data.classes) < HOPEFUL_ROWS:
                found = self.hopeful_start(free)
            else:
                found = self.descend(self.empty(), free, HOT, ROUNDS)
            best = self.better(best, self.converge(found, free, limits))
        if not best.within(limits):
            best = self.squeeze(best, limits, 2 * (starts + melts))
        progress.advance("searching", 1, 1)
        return best

    def hopeful_start(self, limits: Limits) -> Found:
        """Search as if the data were clean, and then charge the true price.

        A concept that no short list approximates looks like noise until it is learned.
        """
        found = self.empty()
        for _ in range(HROUNDS):
            markup = HOPE * self.naming_price() / self.price(found)
            found = self.round(found, limits, min(markup, 1.0), HEAT)
        return self.descend(self.converge(found, limits, limits), limits, HHOT, CROUNDS)

    def converge(self, found: Found, limits: Limits, goal: Limits) -> Found:
        """Go on while a round still makes a real difference, as it does on long lists."""
        while found.within(goal):
            before, price = found, self.price(found)
            found = self.round(found, limits, 1.0, HEAT / 50)
            extra = price * (found.conditions - before.conditions)
            objective = found.loss + price * found.conditions
            if before.loss - found.loss - extra <= TOLERANCE * objective:
                break
        return found

    def squeeze(self, found: Found, limits: Limits, tries: int) -> Found:
        """The best list within limits that `found` breaks.

        Each try raises prices until the list fits, then spends what is left of the
        limits. The next starts from the best so far, let out beyond the limits again.
        """
        self.sharpness = LIMITED_SHARPNESS
        loose = replace(
            limits,
            rules=limits.rules + limits.rules // 3 + 1,
            conditions=limits.conditions + limits.conditions // 3 + 3,
        )
        best = self.descend(self.empty(), limits, HOT, ROUNDS)
        markup = 1.0
        for step in range(tries):
            progress.advance("keeping to the limits", step, tries)
            while not found.within(limits):
                markup *= 1.25
                if found.conditions > limits.conditions:
                    found = self.round(found, loose, markup, HEAT)
                else:
                    found = self.round(found, loose, 1.0, HEAT, rule_markup=markup)
            found = self.descend(found, limits, markup, CROUNDS)
            best = self.better(best, found)
            markup = max(1.0, markup / 2)
            start = _copied(best) if step % 2 else self.empty()
            found = self.descend(start, loose, 2 * markup, CROUNDS, markup)
        return best

    def descend(
        self, found: Found, limits: Limits, first: float, rounds: int, last: float = 1.0
    ) -> Found:
        """Cool from `first` times the price to `last` times, and tidy up."""
        for done in range(rounds):
            left = 1 - done / (rounds - 1)
            markup = last * (first / last) ** left
            found = self.round(found, limits, markup, HEAT * max(left, 0.02))
        return self.round(found, limits, last, 0.0)

    def round(
        self,
        found: Found,
        limits: Limits,
        markup: float,
        heat: float,
        rule_markup: float = 0.0,
    ) -> Found:
        """Revise each rule once and, unless cold, try new ones. Edits `found.draft`."""
        price = self.price(found) * markup
        terms = Terms(
            self.sharpness,
            price,
            price * rule_markup,
            # One who limits a rule's length wants few tests, not tests in brackets.
            price * MIXING if limits.length == UNLIMITED else math.inf,
            limits.conditions,
            min(limits.rules, self.capacity),
            limits.length,
            SAMPLE,
        )
        additions = int(MIN_ADDS + ADDS * found.rules) if heat else 0
        draft = found.draft
        anneal(
            self.data, draft, self.scratch, terms, additions, found.rules, heat * price
        )
        return self.measured(draft)

    def naming_price(self) -> float:
        return self.sharpness * NAMING * (math.log(len(self.data.spans) + 1) - N0)

    def price(self, found: Found) -> float:
        naming = self.naming_price()
        luck = LUCK * math.sqrt(found.errors / (found.conditions + C0)) * (found.errors/len(self.data.classes)/.15+1e-9)**EP / max(len(self.data.prior)-1,1)**KP
        # A handful of rows is a worked example, which should be fitted.
        return self.thrift * min(naming + luck, len(self.data.classes) / 16)

    def better(self, old: Found, new: Found) -> Found:
        price = (self.price(old) + self.price(new)) / 2
        rise = new.loss - old.loss + price * (new.conditions - old.conditions)
        return new if rise <= 0 else old

    def empty(self) -> Found:
        return self.measured(make_draft(self.data, self.capacity))

    def measured(self, draft: Draft) -> Found:
        return Found(draft, *totals(self.data, draft))


def _copied(found: Found) -> Found:
    return replace(found, draft=copy_draft(found.draft))


def _typical_weight(problem: Problem) -> float:
    """The weight that counts as one row's worth of evidence.

    This is the sandwich estimate for the class shares: rows count by how much they
    surprise. Without it, a few heavily weighted rows would pass for many.
    """
    shares = problem.class_weights() / problem.weights.sum()
    surprise = problem.weights * (1.001 - shares.take(problem.codes)) ** 2
    return float((surprise * problem.weights).sum() / surprise.sum())
