"""The table of targets.

The target NAME has its back end in `dlc.backends.NAME`, which is loaded only when it is
called, and its runner in `dlc.differential.runners.NAME`.
"""

from importlib import import_module
from typing import NamedTuple

from dlc.backends.options import EmitOptions
from dlc.rules.ir import RuleFile


class Language(NamedTuple):
    suffixes: tuple[str, ...]  # how the names of its files end
    own_options: tuple[str, ...] = ()  # those that mean nothing to any other target


TARGETS = {
    "python": Language((".py",)),
    "c": Language((".h", ".c"), ("number_type", "scale")),
    "sql": Language((".sql",), ("dialect", "table", "probabilities")),
}

SUFFIXES = {end: name for name, target in TARGETS.items() for end in target.suffixes}


def generate(target: str, file: RuleFile, options: EmitOptions) -> str:
    return import_module(f"dlc.backends.{target}").emit(file, options)
