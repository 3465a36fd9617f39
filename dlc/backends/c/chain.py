"""The plain form: an if/else chain for each target, in the order of the rule file."""

import re

from dlc.backends.c.conditions import Speller
from dlc.backends.c.syntax import INDENT, LINE, comment, wrapped
from dlc.backends.c.unit import Unit
from dlc.backends.naming import distinct_names, plain_name
from dlc.backends.remarks import printable, rule_remarks
from dlc.rules.ir import Rule, Target
from dlc.rules.printer import format_condition

# Compilers take time and stack for each nested `else if`; longer lists stand flat.
LONGEST_ELSE_IF = 100


def chain(unit: Unit, speller: Speller) -> str:
    """The statements that decide a row."""
    if not unit.file.multilabel:
        arguments = unit.arguments if speller.coded else "x"
        return _statements(unit, speller, unit.file.targets[0], arguments)
    parameters, arguments = unit.parameters, unit.arguments
    if unit.patterns:
        parameters += f", const {unit.prefix}_words *words"
        arguments += ", words"
    names = [target.name for target in unit.file.targets]
    stems = distinct_names(names, lambda name: plain_name(name, "topic", 40))
    calls = []
    for index, (target, stem) in enumerate(zip(unit.file.targets, stems)):
        function = f"{unit.prefix}_topic_{stem}"
        body = _statements(unit, speller, target, arguments)
        unit.definitions.append(
            f"static inline int {function}({parameters}) {{\n{body}\n}}"
        )
        calls.append(f"{INDENT}out[{index}] = {function}({arguments});")
    return "\n".join(calls)


def _statements(unit: Unit, speller: Speller, target: Target, arguments: str) -> str:
    *rules, (last_number, last) = target.numbered()
    chained = 0 < len(rules) <= LONGEST_ELSE_IF
    conditions = [speller.clauses(rule.clauses) for _, rule in rules]
    lines = unused(arguments, " ".join(term for terms in conditions for term in terms))
    for position, ((number, rule), terms) in enumerate(zip(rules, conditions)):
        opening = INDENT + ("} else if (" if chained and position else "if (")
        lines.append(_head(opening, terms))
        lines += _result(unit, target, number, rule, 2 * INDENT)
        lines += [] if chained else [f"{INDENT}}}"]
    if chained:
        result = _result(unit, target, last_number, last, 2 * INDENT)
        return "\n".join([*lines, f"{INDENT}}} else {{", *result, f"{INDENT}}}"])
    return "\n".join([*lines, *_result(unit, target, last_number, last, INDENT)])


def unused(arguments: str, expressions: str) -> list[str]:
    """Statements that keep the compiler quiet about parameters that nothing reads."""
    expressions = re.sub(r'"[^"\\]*(?:\\.[^"\\]*)*"', "", expressions)
    return [
        f"{INDENT}(void){name};"
        for name in arguments.split(", ")
        if not re.search(rf"(?<![\w>]){name}->|\({name}\)", expressions)
    ]


def _head(opening: str, terms: list[str]) -> str:
    if len(terms) == 1 and terms[0].startswith("("):
        terms = [terms[0][1:-1]]  # a lone `or` needs no brackets of its own
    line = f"{opening}{' && '.join(terms)}) {{"
    if len(line) <= LINE:
        return line
    pieces = [*(f"{term} &&" for term in terms[:-1]), f"{terms[-1]}) {{"]
    margin = " " * len(opening)
    lines = []
    for index, piece in enumerate(pieces):
        start = margin if index else opening
        if len(start + piece) <= LINE:
            lines.append(start + piece)
            continue
        # Break only at an operator: a string in a literal is skipped whole.
        parts = re.findall(r'(?:"(?:[^"\\]|\\.)*"|[^"|])+(?:\|\|)?', piece)
        lines.append(wrapped(start, [part.strip() for part in parts], f"{margin} "))
    return "\n".join(lines)


def _result(
    unit: Unit, target: Target, number: int, rule: Rule, margin: str
) -> list[str]:
    remarks = (
        rule_remarks(target, number, rule)
        if unit.options.optimize == "readable"
        else []
    )
    if remarks and rule.clauses:
        # Say what the rule was, where escapes or moved thresholds hide it.
        written = format_condition(rule.clauses)
        if unit.options.number_type != "double" or not written.isascii():
            remarks.append(printable(f"As written: {written}"))
    return [
        *(margin + comment(remark) for remark in remarks),
        f"{margin}return {number};",
    ]
