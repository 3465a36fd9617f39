"""What the search minimises: errors + sharpness * log loss + price * conditions.

The price has two parts. Naming is the information that it takes to pick one literal out
of them all, which a test must repay even on clean data. Luck follows the noise: the more
errors remain for each condition, the more another condition can gain by chance.
"""

import math
from dataclasses import dataclass

from dlc.search.problem import Problem

_LUCK = 1.1
_NAMING = 1.0
_D = 4
_C0 = 10
_NOISY = 0.4  # data counts as noisy where luck is over this share of naming


@dataclass(frozen=True)
class Objective:
    rows: int
    classes: int
    literals: int
    thrift: float = 1.0  # multiplies every price
    sharpness: float = 0.5

    @property
    def naming(self) -> float:
        return self.sharpness * _NAMING * math.log(1 + self.literals / _D)

    def luck(self, errors: float, conditions: int) -> float:
        # With many classes, stray errors seldom agree on one.
        agreement = max(self.classes - 1, 1) ** -0.25
        return _LUCK * agreement * math.sqrt(errors / (conditions + _C0))

    def price(self, errors: float, conditions: int) -> float:
        """What one more condition must earn, in a list with these figures."""
        # A handful of rows is a worked example, which should be fitted.
        most = self.rows / 16
        return self.thrift * min(self.naming + self.luck(errors, conditions), most)

    def is_noisy(self, errors: float, conditions: int) -> bool:
        return self.luck(errors, conditions) > _NOISY * self.naming


def typical_weight(problem: Problem) -> float:
    """The weight that counts as one row's worth of evidence.

    This is the sandwich estimate for the class shares: rows count by how much they
    surprise. Without it, a few heavily weighted rows would pass for many.
    """
    shares = problem.class_weights() / problem.weights.sum()
    surprise = problem.weights * (1.001 - shares.take(problem.codes)) ** 2
    return float((surprise * problem.weights).sum() / surprise.sum())
