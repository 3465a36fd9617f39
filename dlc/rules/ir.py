"""The intermediate representation: a rule file as frozen values.

Comments and line numbers ride along but take no part in equality.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Literal

FORMAT_VERSION = 1

Label = str | int | bool
Kind = Literal["number", "category", "boolean", "text"]
Spelling = Literal["plain", "loose", "exact"]
Operator = Literal["<", "<=", ">", ">="]


@dataclass(frozen=True)
class Comments:
    """A statement's comments, each being the text after its `#`."""

    above: tuple[str, ...] = ()
    beside: str | None = None


@dataclass(frozen=True)
class Input:
    name: str
    kind: Kind
    spelling: Spelling = "plain"  # categories only
    missing: tuple[str, ...] = ()  # texts that mark a gap
    comments: Comments = field(default=Comments(), compare=False)


@dataclass(frozen=True)
class Compare:
    """`x <= 5.5`, on a number. The threshold is finite."""

    input: str
    operator: Operator
    threshold: float


@dataclass(frozen=True)
class Member:
    """`x = "a"` or `x in {...}`; negated, `!=` or `not in`. A gap passes neither."""

    input: str
    values: tuple[str, ...]
    negated: bool = False


@dataclass(frozen=True)
class Truth:
    """`x = true`, on a boolean."""

    input: str
    value: bool


@dataclass(frozen=True)
class Missing:
    """`x is missing`; negated, `x is not missing`."""

    input: str
    negated: bool = False


@dataclass(frozen=True, order=True)
class Pattern:
    """The words that equal `text`, start with `text`, or hold `digits` digits in a row."""

    kind: Literal["word", "prefix", "digits"]
    text: str = ""  # one word, already folded
    digits: int = 0


@dataclass(frozen=True)
class Has:
    """`x has "w"`: at least `times` words match. Negated, `lacks`: fewer do."""

    input: str
    pattern: Pattern
    times: int = 1
    negated: bool = False


Test = Compare | Member | Truth | Missing | Has
Clause = tuple[Test, ...]  # passes when any of its tests does


def size_of(test: Test) -> int:
    """The conditions that a test counts for: k for a set of k values, otherwise 1."""
    return len(test.values) if isinstance(test, Member) else 1


@dataclass(frozen=True)
class Rule:
    """Matches a row that passes every clause. The `else` is the rule with none."""

    clauses: tuple[Clause, ...]
    outcome: int | None  # an index into the target's labels; None abstains
    counts: tuple[float, ...] | None = None  # training rows decided, for each label
    fallback: bool = False  # stands below the `fallback` line
    comments: Comments = field(default=Comments(), compare=False)
    line: int | None = field(default=None, compare=False)

    @property
    def tests(self) -> tuple[Test, ...]:
        return tuple(test for clause in self.clauses for test in clause)

    @property
    def conditions(self) -> int:
        return sum(map(size_of, self.tests))

    def rival(self, counts: Sequence[float] | None) -> int | None:
        """The likeliest label by some counts, if it outnumbers the rule's own."""
        if self.outcome is None or not counts or counts[self.outcome] == max(counts):
            return None
        return counts.index(max(counts))

    def relabelled(self) -> "Rule":
        """With its likeliest label. A tie, or an abstention, stays as it is written."""
        rival = self.rival(self.counts)
        return self if rival is None else replace(self, outcome=rival)


@dataclass(frozen=True)
class Target:
    """One decision list. Its last rule is the `else`."""

    name: str
    labels: tuple[Label, ...]
    rules: tuple[Rule, ...]
    # Set by a pass that drops rules: each remaining rule's number in the user's file.
    numbers: tuple[int, ...] | None = None
    comments: Comments = field(default=Comments(), compare=False)

    def numbered(self) -> Iterator[tuple[int, Rule]]:
        return zip(self.numbers or range(1, len(self.rules) + 1), self.rules)

    def label(self, rule: Rule) -> Label | None:
        return None if rule.outcome is None else self.labels[rule.outcome]

    def probabilities(self, rule: Rule) -> tuple[float, ...] | None:
        """One for each label, by Laplace's rule; None where the rule abstains."""
        if rule.outcome is None:
            return None
        if rule.counts is None:
            return tuple(float(i == rule.outcome) for i in range(len(self.labels)))
        total = sum(rule.counts) + len(self.labels)
        return tuple((count + 1) / total for count in rule.counts)

    @property
    def conditions(self) -> int:
        return sum(rule.conditions for rule in self.rules)


@dataclass(frozen=True)
class RuleFile:
    inputs: tuple[Input, ...]
    targets: tuple[Target, ...]  # exactly one, unless there is a separator
    separator: str | None = None  # between the topics in a multi-label cell
    comments: Comments = field(default=Comments(), compare=False)  # at `dlc 1`
    closing_comments: tuple[str, ...] = field(default=(), compare=False)

    @property
    def multilabel(self) -> bool:
        return self.separator is not None

    @cached_property
    def input_named(self) -> dict[str, Input]:
        return {input.name: input for input in self.inputs}

    def tests(self) -> Iterator[Test]:
        for target in self.targets:
            for rule in target.rules:
                yield from rule.tests

    @cached_property
    def used_inputs(self) -> tuple[Input, ...]:
        """The inputs that some rule tests, in the file's order."""
        used = {test.input for test in self.tests()}
        return tuple(input for input in self.inputs if input.name in used)

    @property
    def conditions(self) -> int:
        return sum(target.conditions for target in self.targets)
