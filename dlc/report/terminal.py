"""Rules and their figures as plain text.

Figures stand in aligned columns on the left and the user's text comes last, so that a
long rule or a wide script cannot push a column out of line.
"""

from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from dlc.phrases import amount
from dlc.report import wording
from dlc.report.records import Record, records
from dlc.report.wording import percent
from dlc.rules.ir import RuleFile, Target
from dlc.rules.printer import format_label, format_name, format_rule

if TYPE_CHECKING:
    from dlc.scoring.counting import Tallies
    from dlc.scoring.metrics import Evaluation

_MAX_CONFUSION_LABELS = 12  # a wider matrix does not fit a terminal


def format_rules(file: RuleFile, tallies: "Tallies | None" = None) -> str:
    """Each rule with its coverage and error rate: from the tallies, or as stored."""
    lists = map(_format_list, file.targets, records(file, tallies))
    return "\n".join([*lists, wording.size(file) + "\n"])


def format_evaluation(evaluation: "Evaluation") -> str:
    """The overall figures, and then those of each label or topic."""
    figures = [("rows", amount(evaluation.rows), ""), *wording.headlines(evaluation)]
    width = max(len(name) for name, _, _ in figures)
    overall = [
        (name.ljust(width), value, remark and f"({remark})")
        for name, value, remark in figures
    ]
    heading = (*wording.LABEL_HEADINGS, "topic" if evaluation.multilabel else "label")
    labels = [
        (*cells, format_label(of_label.label))
        for cells, of_label in zip(wording.label_figures(evaluation), evaluation.labels)
    ]
    return aligned(overall) + "\n" + aligned([heading, *labels])


def format_confusion(evaluation: "Evaluation") -> str:
    """The confusion matrix, or nothing where there is none that fits."""
    if evaluation.confusion is None or len(evaluation.labels) > _MAX_CONFUSION_LABELS:
        return ""
    keys = [f"({index})" for index in range(1, len(evaluation.labels) + 1)]
    rows = [
        (*map(amount, row), f"{key} {format_label(figures.label)}")
        for key, row, figures in zip(keys, evaluation.confusion, evaluation.labels)
    ]
    return aligned([(*keys, "<- predicted, for rows that are:"), *rows])


def _format_list(target: Target, listed: list[Record]) -> str:
    rows = [("rule", "rows", "coverage", "error", format_name(target.name))]
    for above, record in zip([None, *target.rules], listed):
        if record.rule.fallback and not (above and above.fallback):
            rows.append(("", "", "", "", "fallback"))
        figures = amount(record.rows), percent(record.coverage), percent(record.error)
        text = format_rule(target, replace(record.rule, counts=None))
        rows.append((str(record.number), *figures, text))
    return aligned(rows)


def aligned(rows: Sequence[Sequence[str]]) -> str:
    """Every column set flush right, but the last, which is left as it is."""
    widths = [max(map(len, column)) for column in zip(*rows)][:-1] + [0]
    lines = ("  ".join(map(str.rjust, row, widths)).rstrip() for row in rows)
    return "".join(line + "\n" for line in lines)
