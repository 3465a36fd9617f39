"""Estimated accuracy against size, as a table to pick a limit from."""

from collections.abc import Sequence

from dlc.phrases import amount
from dlc.report.terminal import aligned
from dlc.report.wording import decimal, percent
from dlc.rules.ir import RuleFile
from dlc.scoring.metrics import Evaluation


def format_frontier(points: Sequence[tuple[int | None, RuleFile, Evaluation]]) -> str:
    """Each point is a limit on conditions, the list learned under it, and its estimate."""
    multilabel = points[0][1].multilabel
    scores = ("micro F1", "macro F1") if multilabel else ("accuracy", "balanced")
    rows: list[tuple[str, ...]] = [("conditions", "rules", *scores, "AUC", "to get it")]
    for limit, file, result in points:
        shares = (
            (result.micro_f1, result.macro_f1)
            if multilabel
            else (result.accuracy, result.balanced_accuracy)
        )
        rules = sum(len(target.rules) - 1 for target in file.targets)
        how = "the list above" if limit is None else f"--max-conditions {limit}"
        sizes = amount(file.conditions), amount(rules)
        rows.append((*sizes, *map(percent, shares), decimal(result.auc), how))
    return "Estimated accuracy against size:\n" + aligned(rows)
