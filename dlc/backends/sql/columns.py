"""The names of the columns that generated SQL reads and adds, and the engines' limits."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from dlc.backends.options import EmitOptions
from dlc.backends.sql.dialect import Dialect
from dlc.errors import DlcError
from dlc.rules.ir import Label, RuleFile, Target
from dlc.rules.printer import format_string
from dlc.rules.values import as_text


@dataclass(frozen=True)
class Outputs:
    """The columns that a SELECT adds for one target, in this order."""

    prediction: str
    probability: str
    rule: str
    by_label: tuple[str, ...]

    def __iter__(self) -> Iterator[str]:
        return iter((self.prediction, self.probability, self.rule, *self.by_label))


def outputs(file: RuleFile, options: EmitOptions) -> list[Outputs]:
    """If an input has one of the usual names, all the added ones get a prefix."""
    taken = {input.name.lower() for input in file.inputs}
    prefix = ""
    while True:
        found = [_outputs(file, t, options, prefix) for t in file.targets]
        if not any(name.lower() in taken for names in found for name in names):
            return found
        prefix += f"{options.name}_"


def _outputs(
    file: RuleFile, target: Target, options: EmitOptions, prefix: str
) -> Outputs:
    topic = f"_{target.name}" if file.multilabel else ""
    prediction, probability, rule = (
        f"{prefix}{word}{topic}" for word in ("prediction", "probability", "rule")
    )
    labels: tuple[Label, ...] = target.labels if options.probabilities else ()
    by_label = tuple(f"{probability}_{as_text(label)}" for label in labels)
    return Outputs(prediction, probability, rule, by_label)


def _fits(dialect: Dialect, name: str) -> bool:
    too_long = dialect.max_name_bytes and len(name.encode()) > dialect.max_name_bytes
    return not too_long and not re.search(dialect.bad_name, name)


def check_inputs(dialect: Dialect, file: RuleFile) -> None:
    """Refuse an input that the engine would take for another column, or for none."""
    declared: dict[str, list[str]] = {}
    for input in file.inputs:
        declared.setdefault(dialect.name_key(input.name), []).append(input.name)
    for input in file.used_inputs:
        same = declared[dialect.name_key(input.name)]
        if not _fits(dialect, input.name):
            problem = f"a column's name cannot {dialect.bad_name_reason}"
        elif len(same) > 1:
            problem = f"{' and '.join(map(format_string, same))} are the same column"
        else:
            continue
        raise DlcError(
            f"input {format_string(input.name)}: in {dialect.title}, {problem}; "
            "rename the input in the rule file"
        )


def fitted(dialect: Dialect, names: Iterable[str]) -> list[str]:
    """Names for added columns. One that the engine cannot have is cut and numbered."""
    taken: dict[str, str] = {}
    for position, name in enumerate(names, 1):
        while not _fits(dialect, name) or dialect.name_key(name) in taken:
            name = f"{re.sub('[^A-Za-z0-9]+', '_', name)[:40]}_{position}"
            position += 1
        taken[dialect.name_key(name)] = name
    if dialect.max_columns and len(taken) >= dialect.max_columns:
        raise DlcError(
            f"the SELECT would add {len(taken):,} columns, and {dialect.title} allows "
            f"{dialect.max_columns:,} in all; leave out --probabilities or --table"
        )
    return list(taken.values())
