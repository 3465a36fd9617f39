"""The learners by name. Adding one is a file beside this one and a line here."""

from collections.abc import Callable
from importlib import import_module
from typing import TYPE_CHECKING, NamedTuple

from dlc.errors import DlcError, suggestion
from dlc.learners.options import LearnOptions
from dlc.rules.ir import Rule

if TYPE_CHECKING:
    from dlc.search.problem import Problem

Learn = Callable[["Problem", LearnOptions], tuple[Rule, ...]]


class Learner(NamedTuple):
    module: str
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


def find_learner(name: str) -> tuple[Learn, str | None]:
    """A learner's function, loaded now, and its own default strategy."""
    if name not in LEARNERS:
        raise DlcError(f'there is no learner "{name}"{suggestion(str(name), LEARNERS)}')
    module, function, default = LEARNERS[name]
    return getattr(import_module(f"dlc.learners.{module}"), function), default
