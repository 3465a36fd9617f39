"""The learners and the default strategies by name. Each is loaded when it is used."""

from collections.abc import Callable, Sequence
from importlib import import_module
from typing import TYPE_CHECKING, NamedTuple

from dlc.rules.ir import Rule

if TYPE_CHECKING:
    from dlc.learners.options import LearnOptions
    from dlc.search.problem import Problem

Learn = Callable[["Problem", "LearnOptions"], tuple[Rule, ...]]
Strategy = Callable[[Sequence[Rule], "Problem", "LearnOptions"], list[Rule]]


class Learner(NamedTuple):
    module: str  # in dlc.learners
    function: str = "learn"
    default: str | None = None  # its strategy for unmatched rows; None keeps its else


LEARNERS = {
    "search": Learner("search"),
    "esc": Learner("esc"),
    "sc": Learner("esc", "learn_sc"),
    "prism": Learner("prism", default="osr"),
    "rivest": Learner("rivest", default="uncovered"),
    "brutedl": Learner("brutedl", default="osr"),
}

# Each one's module in dlc.learners.defaults, and its function there.
STRATEGIES = {
    "majority": ("constant", "majority"),
    "uncovered": ("constant", "uncovered"),
    "osr": ("osr", "osr"),
    "more-rules": ("more_rules", "more_rules"),
    "closest": ("closest", "closest"),
}


def find_learner(name: str) -> Learn:
    module, function, _ = LEARNERS[name]
    return getattr(import_module(f"dlc.learners.{module}"), function)


def find_strategy(name: str) -> Strategy:
    module, function = STRATEGIES[name]
    return getattr(import_module(f"dlc.learners.defaults.{module}"), function)
