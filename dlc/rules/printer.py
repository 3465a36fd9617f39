"""The IR as text. Parsing the result gives the same IR, comments included."""

import json
import re
from collections.abc import Iterator

from dlc.rules.ir import (
    FORMAT_VERSION,
    Clause,
    Comments,
    Compare,
    Has,
    Input,
    Label,
    Member,
    Missing,
    Rule,
    RuleFile,
    Target,
    Test,
)

BARE_NAME = r"[A-Za-z_][A-Za-z0-9_]*"


def format_file(file: RuleFile) -> str:
    sections = [[*_commented(f"dlc {FORMAT_VERSION}", file.comments)]]
    sections.append(
        [line for i in file.inputs for line in _commented(format_input(i), i.comments)]
    )
    if file.separator is not None:
        sections.append([f"multilabel {format_string(file.separator)}"])
    sections += [[*_target_lines(target)] for target in file.targets]
    sections.append([f"#{comment}" for comment in file.closing_comments])
    return "\n\n".join("\n".join(lines) for lines in sections if lines) + "\n"


def _commented(statement: str, comments: Comments) -> Iterator[str]:
    yield from (f"#{comment}" for comment in comments.above)
    yield statement if comments.beside is None else f"{statement}  #{comments.beside}"


def _target_lines(target: Target) -> Iterator[str]:
    labels = ", ".join(map(format_label, target.labels))
    yield from _commented(
        f"target {format_name(target.name)}: {labels}", target.comments
    )
    below_fallback = False
    for rule in target.rules:
        if rule.fallback and not below_fallback:
            below_fallback = True
            yield "fallback"
        yield from _commented(format_rule(target, rule), rule.comments)


def format_input(input: Input) -> str:
    text = f"input {format_name(input.name)}: {input.kind}"
    if input.spelling != "plain":
        text += f" {input.spelling}"
    if input.missing:
        text += " missing " + ", ".join(map(format_string, input.missing))
    return text


def format_rule(target: Target, rule: Rule) -> str:
    start = f"if {format_condition(rule.clauses)} then" if rule.clauses else "else"
    text = f"{start} {format_label(target.label(rule))}"
    if rule.counts is not None:
        text += f" [{', '.join(map(format_number, rule.counts))}]"
    return text


def format_condition(clauses: tuple[Clause, ...]) -> str:
    return " and ".join(map(format_clause, clauses))


def format_clause(clause: Clause) -> str:
    text = " or ".join(map(format_test, clause))
    return f"({text})" if len(clause) > 1 else text


def format_test(test: Test) -> str:
    name = format_name(test.input)
    if isinstance(test, Compare):
        return f"{name} {test.operator} {format_number(test.threshold)}"
    if isinstance(test, Member):
        values = ", ".join(map(format_string, test.values))
        if len(test.values) == 1:
            return f"{name} {'!=' if test.negated else '='} {values}"
        return f"{name} {'not in' if test.negated else 'in'} {{{values}}}"
    if isinstance(test, Missing):
        return f"{name} is {'not ' if test.negated else ''}missing"
    if isinstance(test, Has):
        pattern = {
            "word": format_string(test.pattern.text),
            "prefix": f"prefix {format_string(test.pattern.text)}",
            "digits": f"digits {test.pattern.digits}",
        }[test.pattern.kind]
        times = f"{test.times} of " if test.times > 1 else ""
        return f"{name} {'lacks' if test.negated else 'has'} {times}{pattern}"
    return f"{name} = {format_label(test.value)}"


def format_label(label: Label | None) -> str:
    if label is None:
        return "abstain"
    return format_string(label) if isinstance(label, str) else json.dumps(label)


def format_name(name: str) -> str:
    return name if re.fullmatch(BARE_NAME, name) else format_string(name)


def format_number(number: float) -> str:
    return repr(float(number)).removesuffix(".0")


def format_string(text: str) -> str:
    """A JSON string that shows what is visible and escapes what is not."""
    quoted = json.dumps(text, ensure_ascii=False)
    if quoted.isprintable():
        return quoted
    return "".join(c if c.isprintable() else json.dumps(c)[1:-1] for c in quoted)
