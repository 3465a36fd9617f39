"""The table of targets. A back end is loaded only when it is called."""

from collections.abc import Callable
from importlib import import_module

from dlc.backends.options import EmitOptions
from dlc.rules.ir import RuleFile

BackEnd = Callable[[RuleFile, EmitOptions], str]


def _back_end(module: str) -> BackEnd:
    return lambda file, options: import_module(module).emit(file, options)


TARGETS: dict[str, BackEnd] = {
    "python": _back_end("dlc.backends.python"),
    "c": _back_end("dlc.backends.c"),
    "sql": _back_end("dlc.backends.sql"),
}

# The target that a file of generated code is in, by the end of its name.
SUFFIXES = {".py": "python", ".h": "c", ".c": "c", ".sql": "sql"}

# The options that mean something to one target only.
OWN_OPTIONS = {
    "c": ("number_type", "scale"),
    "sql": ("dialect", "table", "probabilities"),
}
