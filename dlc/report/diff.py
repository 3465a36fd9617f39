"""What `dlc diff` found, and its report."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, NamedTuple

from dlc.differential.wording import format_row
from dlc.phrases import counted
from dlc.report.wording import percent
from dlc.rules.ir import Target
from dlc.rules.printer import format_name, format_rule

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
