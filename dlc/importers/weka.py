"""Reads the models that Weka's JRip and PART print. Both are already ordered lists.

JRip:  (outlook = sunny) and (humidity >= 85) => play=no (3.0/0.0)
PART:  outlook = sunny AND
       humidity > 75: no (3.0)

Weka quotes nothing, so a test is cut at its first operator, and an input is a number
if it is compared by size. Text around the model, such as the evaluation, is skipped.
"""

import math
import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import NoReturn, cast

from dlc.errors import DlcError
from dlc.progress import warn
from dlc.rules.ir import (
    Comments,
    Compare,
    Input,
    Member,
    Missing,
    Operator,
    Rule,
    RuleFile,
    Target,
    Test,
)
from dlc.rules.values import is_plain_number

HEADINGS = {"JRIP rules:": "JRip", "PART decision list": "PART"}
PRINTED_DECIMALS = 6

_OPERATOR = re.compile(r" (<=|>=|!=|>|=) ")
_RECORD = re.compile(r" \(([0-9]+(?:\.[0-9]+)?)(?:/([0-9]+(?:\.[0-9]+)?))?\)$")
_TOTAL = re.compile(r"Number of Rules\s*:\s*([0-9]{1,9})\s*")
_MATRIX_ROW = re.compile(r"[ 0-9.]+\| +[a-z]+ = (.*)")


@dataclass(frozen=True)
class _Printed:
    """One rule, cut into its parts."""

    line: int
    tests: list[str]
    answer: str
    rows: float
    errors: float


def read_model(text: str, source: str, abstain_on_gaps: bool = False) -> RuleFile:
    lines = re.split("\r\n?|\n", text)
    headings = [n for n, line in enumerate(lines) if line.strip() in HEADINGS]
    if not headings:
        raise DlcError(
            f'{source}: no model found; Weka\'s start with "JRIP rules:" or '
            '"PART decision list", and a rule set with "dlc 1"'
        )
    if len(headings) > 1:
        raise DlcError(f"{source}:{headings[1] + 1}: a second model; keep only one")
    return _Reader(lines, headings[0], source).read(abstain_on_gaps)


class _Reader:
    def __init__(self, lines: list[str], heading: int, source: str) -> None:
        self.lines, self.heading, self.source = lines, heading, source
        self.learner = HEADINGS[lines[heading].strip()]
        self.inputs: dict[str, Input] = {}

    def fail(self, line: int, message: str) -> NoReturn:
        raise DlcError(f"{self.source}:{line}: {message}")

    def read(self, abstain_on_gaps: bool) -> RuleFile:
        printed = list(self.printed_rules())
        name = "class"
        if self.learner == "JRip":  # its answers are "name=label"
            name = printed[-1].answer.partition("=")[0]
            printed = [replace(p, answer=p.answer.partition("=")[2]) for p in printed]
        labels = sorted({p.answer for p in printed} | self.labels_in_matrix())
        # Weka prints how many errors a rule makes, but not which labels they have.
        counted = len(labels) == 2 or not any(p.errors for p in printed)
        rules = [self.rule(p, labels, counted) for p in printed]
        if self.learner == "PART" and abstain_on_gaps:
            rules = list(_abstaining_on_gaps(rules))
        elif self.learner == "PART":
            warn(
                "PART blends its rules on a row with a gap in a tested column, which "
                "no list can do, so answers may differ from Weka's on such rows; "
                "--gaps abstain gives no answer there"
            )
        self.warn_of_rounding(rules)
        note = Comments((f" Imported from Weka's {self.learner}.",))
        target = Target(name, tuple(labels), tuple(rules), comments=note)
        return RuleFile(tuple(self.inputs.values()), (target,))

    def printed_rules(self) -> Iterator[_Printed]:
        waiting: list[str] = []
        rules, closed = 0, False
        for number, text in enumerate(self.lines[self.heading + 1 :], self.heading + 2):
            text = text.strip()
            if not text.strip("=-"):
                continue
            if total := _TOTAL.fullmatch(text):
                if int(total[1]) != rules or not closed:
                    self.fail(
                        number,
                        f"Weka counted {total[1]} rules, but {rules} stand above"
                        f"{'' if closed else ', with no default'}; copy the whole model",
                    )
                break
            if closed:
                break
            if self.learner == "PART" and text.endswith(" AND"):
                waiting.append(text.removesuffix(" AND"))
                continue
            rule = self.cut(number, text, waiting)
            waiting, rules, closed = [], rules + 1, not rule.tests
            yield rule
        if not closed:
            self.fail(
                len(self.lines), "the default rule is absent; copy the whole model"
            )

    def cut(self, number: int, text: str, earlier: list[str]) -> _Printed:
        record = _RECORD.search(text)
        rule = text[: record.start()] if record else ""
        if self.learner == "JRip":
            arrow = ") => " if rule.startswith("(") else "=> "
            condition, found, answer = rule.partition(arrow)
            tests = condition[1:].split(") and (") if condition else []
            found = found if "=" in answer else ""
        else:
            condition, found, answer = rule.rpartition(": ")
            tests = [*earlier, condition] if condition or earlier else []
        if not record or not found:
            self.fail(number, f"not a {self.learner} rule; copy it as Weka printed it")
        rows, errors = float(record[1]), float(record[2] or 0)
        if errors > rows:
            self.fail(number, "more errors than rows; copy it as Weka printed it")
        return _Printed(number, tests, answer, rows, errors)

    def labels_in_matrix(self) -> set[str]:
        """The confusion matrix, if it was copied, names labels that no rule gives."""
        rows = map(_MATRIX_ROW.fullmatch, self.lines[self.heading :])
        return {row[1].rstrip() for row in rows if row}

    def rule(self, printed: _Printed, labels: list[str], counted: bool) -> Rule:
        clauses = tuple((self.test(printed.line, text),) for text in printed.tests)
        outcome = labels.index(printed.answer)
        if not counted:
            record = f" Weka: {printed.rows:g} rows, {printed.errors:g} wrong"
            return Rule(clauses, outcome, comments=Comments(beside=record))
        counts = [printed.errors] * len(labels)
        counts[outcome] = round(printed.rows - printed.errors, PRINTED_DECIMALS)
        return Rule(clauses, outcome, tuple(counts))

    def test(self, line: int, text: str) -> Test:
        parts = _OPERATOR.split(text, maxsplit=1)
        if len(parts) < 3 or not all(parts):
            self.fail(line, f"{text[:80]!r} is not a test such as x <= 1 or y = a")
        name, operator, value = parts
        if operator in ("=", "!="):
            self.declare(line, Input(name, "category", "exact"))
            return Member(name, (value,), operator == "!=")
        if not is_plain_number(value) or not math.isfinite(float(value)):
            self.fail(line, f"{value[:80]!r} is not a number such as 2.5; correct it")
        self.declare(line, Input(name, "number"))
        return Compare(name, cast(Operator, operator), float(value))

    def declare(self, line: int, input: Input) -> None:
        input = replace(input, missing=("?",))  # how Weka's files mark a gap
        if self.inputs.setdefault(input.name, input) != input:
            self.fail(
                line,
                f'"{input.name}" is tested as a number and as a category; '
                "if its name holds an operator, rename the attribute",
            )

    def warn_of_rounding(self, rules: list[Rule]) -> None:
        rounded = {
            test.input
            for rule in rules
            for test in rule.tests
            if isinstance(test, Compare)
            and round(test.threshold, PRINTED_DECIMALS - 1) != test.threshold
        }
        if rounded:
            warn(
                f"Weka prints thresholds to {PRINTED_DECIMALS} decimals, so a value "
                f"within 0.000001 of one may go the other way ({', '.join(sorted(rounded))})"
            )


def _abstaining_on_gaps(rules: list[Rule]) -> Iterator[Rule]:
    """After each rule, abstain on the rows that only a gap kept from matching it."""
    for rule in rules:
        yield rule
        if rule.clauses:
            yield Rule(tuple((t, Missing(t.input)) for t in rule.tests), None)
