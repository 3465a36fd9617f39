"""`--keep`: a person's rules stay on top, and the learner gets the rows that they leave."""

from dataclasses import replace

import numpy as np

from dlc.errors import DlcError
from dlc.learners.options import LearnOptions
from dlc.phrases import flag
from dlc.rules.ir import Rule, RuleFile, Target
from dlc.rules.printer import format_label
from dlc.rules.values import as_text
from dlc.scoring.batch import fired_rules
from dlc.tables.table import Answers, Dataset, Table


def with_kept_labels(dataset: Dataset, kept: RuleFile) -> Dataset:
    """The dataset, with room for labels or topics that only the kept rules give."""
    if kept.multilabel != (dataset.separator is not None):
        raise DlcError(
            "--keep: of the kept rules and the data, only one is multi-label; "
            "check --multi-label"
        )
    if kept.multilabel:
        never = np.zeros(dataset.table.rows, np.int32)
        topics = {t.name: Answers(t.name, t.labels, never) for t in kept.targets}
        topics |= {answers.name: answers for answers in dataset.answers}
        return replace(dataset, answers=tuple(topics.values()))
    (answers,), (target,) = dataset.answers, kept.targets
    known = set(map(as_text, answers.labels))
    if known.isdisjoint(map(as_text, target.labels)):
        raise DlcError(
            f"--keep: the kept rules have labels such as {format_label(target.labels[0])}"
            f', which "{answers.name}" never holds; name their column with --label'
        )
    given = {target.label(rule) for rule in _own_rules(target)}
    extra = [x for x in given if x is not None and as_text(x) not in known]
    if not extra:
        return dataset
    labels = [*answers.labels, *extra]
    if type(extra[0]) is not type(labels[0]):
        labels = list(map(as_text, labels))
    ordered = sorted(labels)
    codes = np.array([ordered.index(x) for x in labels], np.int32)[answers.codes]
    return replace(dataset, answers=(Answers(answers.name, tuple(ordered), codes),))


def kept_target(kept: RuleFile | None, answers: Answers) -> Target:
    """The kept rules for these answers, closed by an else that leaves a row to learn."""
    for target in kept.targets if kept else ():
        if kept and (target.name == answers.name or not kept.multilabel):
            index = {as_text(label): k for k, label in enumerate(answers.labels)}
            rules = [
                replace(rule, outcome=index.get(as_text(target.label(rule))))
                for rule in _own_rules(target)
            ]
            rest = Rule((), None, comments=target.rules[-1].comments)
            return Target(
                answers.name, answers.labels, (*rules, rest), comments=target.comments
            )
    return Target(answers.name, answers.labels, (Rule((), None),))


def _own_rules(target: Target) -> tuple[Rule, ...]:
    return tuple(replace(rule, fallback=False) for rule in target.rules[:-1])


def rows_left(target: Target, table: Table) -> np.ndarray:
    """Which rows none of the kept rules matches."""
    fired = fired_rules(RuleFile(table.inputs, (target,)), table)[0]
    return fired == len(target.rules) - 1


def limits_left(target: Target, options: LearnOptions) -> LearnOptions:
    """The limits, less what the kept rules take of them."""
    inputs = {test.input for rule in target.rules for test in rule.tests}
    taken = {
        "max_rules": len(target.rules) - 1,
        "max_conditions": target.conditions,
        "max_inputs": len(inputs),
    }
    for name, used in taken.items():
        if (limit := getattr(options, name)) is not None and used > limit:
            raise DlcError(
                f"{flag(name)} is {limit}, but the kept rules alone "
                f"take {used}; raise the limit"
            )
    rules, conditions = (
        None if (limit := getattr(options, name)) is None else limit - taken[name]
        for name in ("max_rules", "max_conditions")
    )
    return replace(options, max_rules=rules, max_conditions=conditions)
