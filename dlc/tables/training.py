"""Reads a table to learn from: settles each column's role, then types the inputs."""

import logging
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, replace

import numpy as np

from dlc import progress
from dlc.errors import DlcError
from dlc.phrases import counted, listed
from dlc.rules.ir import Input, Kind
from dlc.rules.values import as_text
from dlc.tables import labels
from dlc.tables.conforming import ColumnReader
from dlc.tables.inference import infer_column
from dlc.tables.names import find_column, find_columns
from dlc.tables.options import Roles
from dlc.tables.origin import Batch, Field, Source, shown
from dlc.tables.sampling import gather
from dlc.tables.screening import Giveaways, may_be_dates, reason_to_leave_out
from dlc.tables.table import Answers, Column, Dataset, Table

_LISTED = 40  # column names in one note


@dataclass(frozen=True)
class Training:
    dataset: Dataset
    total_rows: int  # more than the dataset's, if that is a sample


@dataclass(frozen=True)
class _Plan:
    """The roles, with each name matched to a column."""

    label: str
    weight: str | None
    group: str | None
    inputs: list[str]
    kinds: dict[str, Kind]
    declared: dict[str, Input]
    chosen: set[str]  # inputs that the user asked for, which are never left out

    @property
    def names(self) -> list[str]:
        others = filter(None, (self.label, self.weight, self.group))
        return list(dict.fromkeys((*self.inputs, *others)))


def _plan(source: Source, roles: Roles, declared: Iterable[Input]) -> _Plan:
    if not source.names:
        raise DlcError(f"{source.name}: the table is empty; it needs columns and rows")
    if roles.label is None:
        label = next(filter(None, reversed(source.header)), source.names[-1])
    else:
        label = find_column(source, roles.label, "for the label")
    weight = roles.weight and find_column(source, roles.weight, "for the weights")
    group = roles.group and find_column(source, roles.group, "for the groups")
    if label in (weight, group):
        raise DlcError(f'"{label}" is the label; name another with --label')
    ignored = find_columns(source, roles.ignore, "to ignore").values()
    if roles.label is None and label in ignored:
        raise DlcError(
            f'"{label}" is the last column, and so the label; to ignore it, name the '
            "label with --label"
        )
    used = set(find_columns(source, roles.use, "to use").values())
    typed = find_columns(source, roles.types, "for --type")
    kinds = {typed[name]: kind for name, kind in roles.types.items()}
    given = {input.name: input for input in declared}
    fixed = find_columns(source, given, "for the kept rules", given)
    if label in used or label in fixed.values():
        raise DlcError(f'"{label}" is the label, so it cannot be an input; see --label')
    barred = {label, weight, group, *ignored}
    wanted = ((used or set(source.names)) - barred) | set(fixed.values())
    if not wanted:
        raise DlcError(
            f"{source.name}: there is no column to learn from besides {shown(label)}; if "
            "the columns ran together, pass --delimiter"
        )
    inputs = [name for name in source.names if name in wanted]
    kept = {column: given[name] for name, column in fixed.items()}
    return _Plan(label, weight, group, inputs, kinds, kept, {*used, *kinds})


def read_training(
    source: Source, roles: Roles, seed: int = 0, declared: Iterable[Input] = ()
) -> Training:
    plan = _plan(source, roles, declared)
    stratum = None if roles.multi_label else plan.label
    batch, total, weights = gather(source, plan.names, stratum, seed)
    sampled = total > batch.rows
    answers, rows = _read_answers(Field(source, batch, plan.label), roles.multi_label)
    if rows is not None:
        total = total - batch.rows + len(rows)
        batch, weights = batch.take(rows), None if weights is None else weights[rows]
    if plan.weight:
        given = labels.read_weights(Field(source, batch, plan.weight))
        if not given.any():
            raise DlcError(f'{source.name}: every weight in "{plan.weight}" is zero')
        weights = given if weights is None else weights * given
    groups = (
        labels.read_groups(Field(source, batch, plan.group)) if plan.group else None
    )
    _announce(
        source,
        plan.label,
        answers,
        bool(roles.multi_label),
        batch.rows,
        total if sampled else None,
    )
    table = Table(_read_inputs(source, batch, plan, answers), batch.rows)
    return Training(Dataset(table, answers, roles.multi_label, weights, groups), total)


def _announce(
    source: Source,
    label: str,
    answers: tuple[Answers, ...],
    topics: bool,
    rows: int,
    sampled_from: int | None,
) -> None:
    sample = f", a sample of {sampled_from:,}" if sampled_from else ""
    names = [shown(x) if isinstance(x, str) else as_text(x) for x in answers[0].labels]
    target = counted(len(answers), "topic") if topics else listed(names, 8)
    read = f"{source.name}: {counted(rows, 'row')}{sample}"
    progress.note(f'{read}; label "{label}": {target}')


def _read_answers(
    column: Field, separator: str | None
) -> tuple[tuple[Answers, ...], np.ndarray | None]:
    """The answers of the rows that have one, and those rows if they are not all."""
    if separator:
        if topics := labels.read_topics(column, separator):
            return topics, None
    elif (answers := labels.learn_answers(column)).labels:
        rows = labels.labelled_rows(column, answers)
        if rows is not None:
            answers = replace(answers, codes=answers.codes[rows])
        return (answers,), rows
    raise DlcError(
        f'{column.source.name}: the label "{column.name}" is missing in every row; '
        "choose another column with --label"
    )


def _read_inputs(
    source: Source, batch: Batch, plan: _Plan, answers: tuple[Answers, ...]
) -> dict[str, Column]:
    columns: dict[str, Column] = {}
    described: dict[str, list[str]] = defaultdict(list)
    several = not source.in_memory and len(plan.inputs) > 2
    unnamed = {name for name, given in zip(source.names, source.header) if not given}
    for name in plan.inputs:
        field, remark = Field(source, batch, name), ""
        if name in plan.declared:
            column = ColumnReader(plan.declared[name]).read(field)
        else:
            kind = plan.kinds.get(name)
            column, remark, dates = infer_column(field, kind, answers[0].codes)
            if name not in plan.chosen and not source.positional and batch.rows > 1:
                leading = several and name == source.names[0]
                reason = "dates" if dates else reason_to_leave_out(column, leading)
                if reason:
                    if reason != "empty" or name not in unnamed:
                        described["left out"].append(_entry(name, reason))
                    continue
                if may_be_dates(column):
                    field.warn(
                        "dates",
                        "these numbers may be a spreadsheet's dates; if so, leave them "
                        f"out with --ignore, and if not, pass --type '{name}=number'",
                    )
        columns[column.input.name] = column
        described[column.input.kind].append(_entry(name, remark))
    _report(described, bool(columns))
    if len(answers) == 1 and len(columns) > 1:
        _point_out_giveaways(columns, answers[0], set(plan.declared))
    return columns


def _entry(name: str, remark: str) -> str:
    name = name if name.isprintable() else shown(name)
    return f"{name} ({remark})" if remark else name


def _report(described: dict[str, list[str]], any_left: bool) -> None:
    left_out = described.pop("left out", [])
    if progress.log.isEnabledFor(logging.INFO):
        for kind, names in sorted(described.items()):
            progress.note(f"  {kind}: {listed(names, _LISTED)}")
    if left_out:
        say = progress.note if any_left else progress.warn
        say(f"  left out: {listed(left_out, _LISTED)}; --type COLUMN=TYPE keeps one")


def _point_out_giveaways(
    columns: dict[str, Column], answers: Answers, skipped: set[str]
) -> None:
    giveaways = Giveaways(answers.codes, len(answers.labels))
    names = [n for n in columns if n not in skipped and giveaways.found_in(columns[n])]
    if names:
        progress.warn(
            f"the label can be read off {listed([shown(n) for n in names], 8)} alone; "
            "if that is not known when predicting, leave it out with --ignore"
        )
