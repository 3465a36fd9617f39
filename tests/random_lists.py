"""Seeded random rule files that lean toward what breaks generated code.

Each input gets a small pool of thresholds, values or patterns, so that rules overlap and
share them. Names, categories and labels are awkward, but legal on every engine.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from random import Random
from typing import get_args

from dlc.rules.ir import (
    Clause,
    Compare,
    Has,
    Input,
    Kind,
    Label,
    Member,
    Missing,
    Operator,
    Pattern,
    Rule,
    RuleFile,
    Target,
    Test,
    Truth,
)

KINDS: tuple[Kind, ...] = get_args(Kind)

_NAMES = (
    *("age", "x", "sepal length (cm)", "1st", "class", "a*/b", 'a"b', "linux", "größe"),
    *("a-b", "a_b", "select", "row", "NAN", "it's", "a`b", "100%", "a\\b", "${x}"),
)
_THRESHOLDS = (
    *(0.0, 1.0, -1.0, 0.1, 5.5, 0.5154823044132871, 0.00431906, 0.000764635),
    *(
        1.0000000000000002,
        16777217.0,
        9007199254740992.0,
        1e-30,
        -1e22,
        1.7e308,
        -999.0,
    ),
)
_CATEGORIES = (
    *("a", "A", "a ", "b", "café", "CAFÉ", "cafe", "1", "01", "1.0", "true", "NA"),
    *(
        "it's",
        'say "hi"',
        "a\\b",
        "a\nb",
        "??!",
        "*/",
        "%_",
        "${x}",
        "日本",
        "😀",
        "😁",
    ),
)
_PATTERNS = (
    *(
        Pattern("word", w)
        for w in ("win", "winner", "café", "σοφία", "猫", "$", "a123")
    ),
    *(Pattern("prefix", w) for w in ("wi", "win", "caf", "é", "12", "猫")),
    *(Pattern("digits", digits=n) for n in (1, 3, 5)),
)
_LABELS: tuple[tuple[Label, ...], ...] = (
    ("no", "yes"),
    ("<=50K", ">50K", "it's", 'a "b"', "é\\*/"),
    ("a", "A", "a-b", "a_b"),
    (-1, 1),
    (0, 2, 7),
    (False, True),
    ("only",),
)
_GAP_MARKS = {"number": ("NA", "?", "-999"), "category": ("NA", "?"), "boolean": ("?",)}


def random_file(
    random: Random,
    rules: int = 8,
    inputs: int = 4,
    *,
    kinds: Sequence[Kind] = KINDS,
    pool: int = 3,
    lengths: tuple[int, int] = (1, 3),
    topics: int = 0,
    flags: bool = True,
) -> RuleFile:
    """A file with `rules` rules above each `else`; multi-label if `topics` is given.

    `pool` is the most thresholds, values or patterns that one input has, and `lengths`
    the fewest and most clauses in a rule. `flags` allows `loose` and gap marks.
    """
    names = random.sample(_NAMES, min(inputs, len(_NAMES)))
    names += [f"x{n}" for n in range(len(names), inputs)]
    declared = [_input(random, name, random.choice(kinds), flags) for name in names]
    maker = _Maker(random, [_tests(random, input, pool) for input in declared], lengths)
    if topics:
        targets = [maker.target(f"t{n}", (False, True), rules) for n in range(topics)]
        return RuleFile(tuple(declared), tuple(targets), "|")
    target = maker.target("outcome", random.choice(_LABELS), rules)
    return RuleFile(tuple(declared), (target,))


def _input(random: Random, name: str, kind: Kind, flags: bool) -> Input:
    if kind == "text" or not flags:
        return Input(name, kind)
    marks = tuple(mark for mark in _GAP_MARKS[kind] if random.random() > 0.8)
    if kind != "category":
        return Input(name, kind, missing=marks)
    return Input(name, kind, random.choice(("plain", "loose", "exact")), marks)


def _tests(random: Random, input: Input, pool: int) -> list[Test]:
    """The tests that the rules may make on one input."""
    name, both = input.name, (False, True)
    gaps: list[Test] = [Missing(name, negated) for negated in both]
    if input.kind == "number":
        thresholds = [_threshold(random) for _ in range(pool)]
        operators = get_args(Operator)
        return [Compare(name, op, t) for t in thresholds for op in operators] + gaps
    if input.kind == "category":
        values = random.sample(_CATEGORIES, min(pool, len(_CATEGORIES)))
        sizes = [random.randint(1, min(len(values), 3)) for _ in range(2 * pool)]
        sets = [tuple(random.sample(values, size)) for size in sizes]
        return [Member(name, s, negated) for s in sets for negated in both] + gaps
    if input.kind == "boolean":
        return [Truth(name, value) for value in both * 3] + gaps
    patterns = random.sample(_PATTERNS, min(pool, len(_PATTERNS)))
    return [Has(name, p, n, no) for p in patterns for n in (1, 1, 2) for no in both]


def _threshold(random: Random) -> float:
    if random.random() < 0.4:
        return random.choice(_THRESHOLDS)
    return round(random.uniform(-100, 100), random.choice((0, 1, 3, 17))) + 0.0


@dataclass(frozen=True)
class _Maker:
    random: Random
    tests: list[list[Test]]  # for each input
    lengths: tuple[int, int]

    def target(self, name: str, labels: tuple[Label, ...], rules: int) -> Target:
        lengths = [self.random.randint(*self.lengths) for _ in range(rules)] + [0]
        return Target(name, labels, tuple(self.rule(n, len(labels)) for n in lengths))

    def rule(self, length: int, labels: int) -> Rule:
        clauses = tuple(self.clause() for _ in range(length))
        outcome = None if self.random.random() > 0.9 else self.random.randrange(labels)
        if self.random.random() > 0.8:
            return Rule(clauses, outcome)
        counts = tuple(float(self.random.randrange(200)) for _ in range(labels))
        return Rule(clauses, outcome, counts)

    def clause(self) -> Clause:
        choose = self.random.choice
        return tuple(choose(choose(self.tests)) for _ in range(choose((1, 1, 1, 1, 2))))
