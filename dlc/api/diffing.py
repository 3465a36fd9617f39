"""Comparing two rule files: on every possible row by proof, and on data by counting."""

from collections.abc import Iterator
from itertools import islice
from typing import TYPE_CHECKING, Any

from dlc.errors import DlcError
from dlc.logic import equivalence
from dlc.logic.rows import only
from dlc.report.diff import Diff, Example, Impact, Pair
from dlc.rules.ir import Input, RuleFile
from dlc.rules.printer import format_name, format_string
from dlc.rules.values import gap_marks, is_plain_number
from dlc.tables.options import ReadOptions, Roles

if TYPE_CHECKING:
    from dlc.scoring.metrics import Evaluation


def diff(
    old: RuleFile,
    new: RuleFile,
    data: Any = None,
    *,
    labels_only: bool = False,
    examples: int = 10,
    roles: Roles | None = None,
    reading: ReadOptions | None = None,
) -> Diff:
    if examples < 1:
        raise DlcError("--examples takes a number from 1 up")
    if old.multilabel != new.multilabel:
        raise DlcError("only one of the files is multi-label; compare two of a kind")
    pairs = _paired(old, new)
    result = Diff(labels_only, old.multilabel)
    result.changes += [*_topic_changes(old, new), *_input_changes(old, new)]
    aspect = equivalence.label if labels_only else equivalence.label_and_probabilities
    found = list(islice(_examples(old, new, pairs, aspect), examples + 1))
    order = {first.name: index for index, (first, _) in enumerate(pairs)}
    result.examples = sorted(
        found[:examples], key=lambda e: (order[e.lists[0].name], e.rules)
    )
    result.more = len(found) > examples
    if (reading or ReadOptions()).has_rows(data):
        result.impact = _impact(old, new, pairs, data, roles or Roles(), reading)
    return result


def _paired(old: RuleFile, new: RuleFile) -> list[Pair]:
    if not old.multilabel:
        return [(old.targets[0], new.targets[0])]
    named = {target.name: target for target in new.targets}
    return [(t, named[t.name]) for t in old.targets if t.name in named]


def _topic_changes(old: RuleFile, new: RuleFile) -> Iterator[str]:
    for side, file, other in (("old", old, new), ("new", new, old)):
        known = {target.name for target in other.targets}
        for target in file.targets:
            if file.multilabel and target.name not in known:
                yield f"topic {format_name(target.name)} is only in the {side} file"


def _shared_inputs(old: RuleFile, new: RuleFile) -> list[tuple[Input, Input]]:
    used = {input.name: input for input in new.used_inputs}
    return [(i, used[i.name]) for i in old.used_inputs if i.name in used]


def _input_changes(old: RuleFile, new: RuleFile) -> Iterator[str]:
    """The cells that one file reads and the other refuses."""
    for first, second in _shared_inputs(old, new):
        name = f"input {format_name(first.name)}"
        if first.kind != second.kind:
            yield (
                f"{name} was a {first.kind} and is now a {second.kind}, "
                "so the lists that test it cannot be compared row by row"
            )
        elif first.kind != "category":
            for mark in sorted({*gap_marks(first)} ^ {*gap_marks(second)}):
                if first.kind == "boolean" or not is_plain_number(mark):
                    change = "was an error and is now a gap"
                    if mark in gap_marks(first):
                        change = "was a gap and is now an error"
                    yield f"{name}: {format_string(mark)} {change}"


def _examples(
    old: RuleFile, new: RuleFile, pairs: list[Pair], aspect: equivalence.Aspect
) -> Iterator[Example]:
    for pair in pairs:
        files = only(old, pair[0]), only(new, pair[1])
        if all(first.kind == second.kind for first, second in _shared_inputs(*files)):
            for found in equivalence.differences(*files, aspect):
                yield Example(found.row, pair, (found.old + 1, found.new + 1))


def _impact(
    old: RuleFile,
    new: RuleFile,
    pairs: list[Pair],
    data: Any,
    roles: Roles,
    reading: ReadOptions | None,
) -> Impact:
    import numpy as np

    from dlc.scoring.batch import fired_rules
    from dlc.scoring.counting import tally_batches
    from dlc.scoring.metrics import evaluate
    from dlc.tables.batches import TableReader, has_label_column, read_datasets
    from dlc.tables.source import open_source

    places = [{t.name: i for i, t in enumerate(file.targets)} for file in (old, new)]
    aspects = equivalence.label, equivalence.label_and_probabilities
    codes = [
        [list(map(np.array, equivalence.codes(p, a))) for p in pairs] for a in aspects
    ]
    rows, changes, evaluations = 0, [0, 0], None
    with open_source(data, reading) as source:
        readers = TableReader(source, old), TableReader(source, new)
        for batch in source.read(
            list(dict.fromkeys(readers[0].names + readers[1].names))
        ):
            fired = [fired_rules(f, r.read(batch)) for f, r in zip((old, new), readers)]
            rows += batch.rows
            for index, of_pairs in enumerate(codes):
                changed = np.zeros(batch.rows, bool)
                for pair, of_pair in zip(pairs, of_pairs):
                    before, after = (
                        of_pair[side][fired[side][places[side][pair[side].name]]]
                        for side in (0, 1)
                    )
                    changed |= before != after
                changes[index] += int(changed.sum())
        if roles.label or all(has_label_column(source, file) for file in (old, new)):

            def measured(file: RuleFile) -> "Evaluation":
                tallies, unknown = tally_batches(
                    file, read_datasets(source, file, roles)
                )
                return evaluate([(file, tallies)], unknown)

            evaluations = measured(old), measured(new)
    return Impact(rows, changes[0], changes[1], evaluations)
