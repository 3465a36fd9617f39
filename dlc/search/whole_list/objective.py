"""What the search minimises: errors + sharpness * log loss + price * conditions.

The price has two parts. Naming is the information that it takes to pick one literal out
of them all, which a test must repay even on clean data. Luck follows the noise: the more
errors remain for each condition, the more another condition can gain by chance.
"""

import math
from dataclasses import dataclass

from dlc.search.problem import Problem

_LUCK = 1.25
_NAMING = 1.28
_NOISY = 0.5  # errors for each condition


@dataclass(frozen=True)
class Objective:
    rows: int
    classes: int
    literals: int
    baseline: float  # the errors of a list with only an else
    thrift: float = 1.0  # multiplies every price
    limited: bool = False  # a limit on size binds, and guards against luck by itself
    ranking: bool = False  # labels hardly change, so probabilities are what counts

    @property
    def sharpness(self) -> float:
        """The weight of log loss beside errors."""
        return 4.0 if self.ranking else 0.5

    @property
    def naming(self) -> float:
        return self.sharpness * _NAMING * math.log(1 + self.literals / 16)

    def luck(self, errors: float, conditions: int) -> float:
        # With many classes, stray errors seldom agree on one.
        agreement = max(self.classes - 1, 1) ** -0.25
        # Where rules have removed many errors, there is likely more to be found.
        plenty = max(1, (self.baseline - errors) / 300) ** -0.25
        # The constants keep a short list from looking clean by fitting its few errors.
        errors_each = (errors + 20) / (conditions + 4)
        return _LUCK * agreement * plenty * math.sqrt(errors_each)

    def price(self, errors: float, conditions: int) -> float:
        """What one more condition must earn, in a list with these figures."""
        if self.limited or self.ranking:
            return self.clean_price
        return self._charged(self.naming + self.luck(errors, conditions))

    @property
    def clean_price(self) -> float:
        return self._charged(self.naming)

    def _charged(self, price: float) -> float:
        # A handful of rows is a worked example, which should be fitted.
        return self.thrift * min(price, self.sharpness * self.rows / 8)

    def leaves_rare_class(self, errors: float, weight: float) -> bool:
        """Whether the other classes are rare, and most of their rows still wrong."""
        return 0.7 * self.baseline < errors and self.baseline < 0.1 * weight

    def is_noisy(self, errors: float, conditions: int) -> bool:
        return errors > _NOISY * (conditions + 4)


def typical_weight(problem: Problem) -> float:
    """The weight that counts as one row's worth of evidence.

    This is the sandwich estimate for the class shares: rows count by how much they
    surprise. Without it, a few heavily weighted rows would pass for many.
    """
    shares = problem.class_weights() / problem.weights.sum()
    surprise = problem.weights * (1.001 - shares.take(problem.codes)) ** 2
    return float((surprise * problem.weights).sum() / surprise.sum())
