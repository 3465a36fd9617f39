"""Comparing two rule files: on every possible row by proof, and on data by counting."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import islice
from typing import TYPE_CHECKING, Any, NamedTuple

from dlc.differential.wording import format_row
from dlc.errors import DlcError
from dlc.logic import equivalence
from dlc.logic.rows import only
from dlc.report.wording import counted, percent
from dlc.rules.ir import Input, RuleFile, Target
from dlc.rules.printer import format_name, format_rule, format_string
from dlc.rules.values import gap_marks, is_plain_number
from dlc.tables.options import ReadOptions, Roles

if TYPE_CHECKING:
    from dlc.scoring.metrics import Evaluation

Pair = tuple[Target, Target]  # the old list and the new


class Example(NamedTuple):
    row: dict[str, Any]  # a made-up row, with every input that either list uses
    lists: Pair
    rules: tuple[int, int]  # the numbers of the rules that fire


class Impact(NamedTuple):
    """What the change does to some data."""

    rows: int
    relabelled: int
    changed: int  # in label or probabilities
    evaluations: "tuple[Evaluation, Evaluation] | None"  # if the data has true labels


@dataclass
class Diff:
    labels_only: bool
    multilabel: bool
    changes: list[str] = field(default_factory=list)  # to what is taken or given
    examples: list[Example] = field(default_factory=list)
    more: bool = False  # whether further pairs of rules disagree
    impact: Impact | None = None

    @property
    def ok(self) -> bool:
        """Whether the files are proved to answer alike."""
        return not (self.changes or self.examples)

    def __str__(self) -> str:
        what = "label" if self.labels_only else "label and probabilities"
        if self.ok:
            blocks = [f"same: every possible row gets the same {what}"]
        else:
            blocks = [f"different: not every row gets the same {what}"]
        blocks += self.changes
        blocks += map(self._example, self.examples)
        if self.more:
            blocks.append("more pairs of rules disagree; --examples N shows more")
        if self.impact:
            blocks.append("\n".join(self._impact(self.impact)))
        return "\n\n".join(blocks) + "\n"

    def _example(self, example: Example) -> str:
        read = {
            test.input
            for target, number in zip(example.lists, example.rules)
            for rule in target.rules[:number]
            for test in rule.tests
        }
        row = format_row({k: cell for k, cell in example.row.items() if k in read})
        topic = f"{format_name(example.lists[0].name)}: " if self.multilabel else ""
        sides = (
            f"  {side} rule {number}: {format_rule(target, target.rules[number - 1])}"
            for side, target, number in zip(
                ("old", "new"), example.lists, example.rules
            )
        )
        return "\n".join([topic + row, *sides])

    def _impact(self, impact: Impact) -> Iterator[str]:
        def share(rows: int) -> str:
            return f"{rows:,} ({percent(rows / impact.rows if impact.rows else None)})"

        yield f"on the data's {counted(impact.rows, 'row')}:"
        yield f"  label changes: {share(impact.relabelled)}"
        if not self.labels_only:
            yield f"  label or probabilities change: {share(impact.changed)}"
        if impact.evaluations:
            names = ["micro_f1", "macro_f1"] if self.multilabel else ["accuracy"]
            if min(evaluation.coverage for evaluation in impact.evaluations) < 1:
                names.append("coverage")
            for name in names:
                old, new = (percent(getattr(e, name)) for e in impact.evaluations)
                yield f"  {name.replace('_f1', ' F1')}: {old} -> {new}"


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
    if data is not None or reading and reading.db:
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
                    was, now = ("a gap", "an error")[
                        :: 1 if mark in gap_marks(first) else -1
                    ]
                    yield f"{name}: {format_string(mark)} was {was} and is now {now}"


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
