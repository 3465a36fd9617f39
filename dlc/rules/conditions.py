"""The parser for a rule's condition.

condition = clause {"and" clause}
clause    = test | "(" test {"or" test} ")"
test      = name ("<" | "<=" | ">" | ">=") number
          | name ("=" | "!=") string | name ["not"] "in" "{" string {"," string} "}"
          | name "=" ("true" | "false")
          | name ("has" | "lacks") [integer "of"] pattern
          | name "is" ["not"] "missing"
pattern   = string | "prefix" string | "digits" integer
"""

from collections.abc import Mapping
from typing import cast, get_args

from dlc.errors import suggestion
from dlc.rules.ir import (
    Clause,
    Compare,
    Has,
    Input,
    Member,
    Missing,
    Operator,
    Pattern,
    Test,
    Truth,
)
from dlc.rules.printer import format_name, format_string
from dlc.rules.tokens import Line
from dlc.rules.words import fold, split_words

MAX_TIMES = 100
MAX_DIGITS = 100
MAX_WORD_LENGTH = 100

_COMPARISONS = get_args(Operator)


def condition(line: Line, inputs: Mapping[str, Input]) -> tuple[Clause, ...]:
    clauses = line.separated(lambda: _clause(line, inputs), "and")
    if line.next.text == "or":
        line.fail('"or" needs brackets, as in (a > 1 or b > 2) and c > 3', line.next)
    return clauses


def _clause(line: Line, inputs: Mapping[str, Input]) -> Clause:
    if not line.accept("("):
        return (_test(line, inputs),)
    tests = line.separated(lambda: _test(line, inputs), "or")
    line.expect(")", '"or" or ")"; brackets hold only tests joined by "or"')
    return tests


def _test(line: Line, inputs: Mapping[str, Input]) -> Test:
    name = line.name()
    if name not in inputs:
        hint = suggestion(name, inputs) or '; declare it with an "input" line'
        line.fail(f"no input is named {format_string(name)}{hint}")
    kind = inputs[name].kind
    if kind != "text" and line.accept("is"):
        negated = line.accept("not")
        line.expect("missing")
        return Missing(name, negated)
    return _TEST_ON[kind](line, name)


def _number_test(line: Line, name: str) -> Test:
    if line.next.text not in _COMPARISONS:
        line.expected(f'<, <=, >, >= or "is missing": {format_name(name)} is a number')
    return Compare(name, cast(Operator, line.take().text), line.decimal())


def _category_test(line: Line, name: str) -> Test:
    if line.next.text in ("=", "!="):
        negated = line.take().text == "!="
        return Member(name, (_category(line),), negated)
    negated = line.accept("not")
    line.expect(
        "in",
        f'=, !=, "in", "not in" or "is missing": {format_name(name)} is a category',
    )
    line.expect("{")
    values = line.separated(lambda: _category(line))
    line.expect("}", '"," or "}"')
    return Member(name, tuple(dict.fromkeys(values)), negated)


def _category(line: Line) -> str:
    value = line.string()
    if not value:
        line.fail('the empty string counts as missing; test it with "is missing"')
    return value


def _boolean_test(line: Line, name: str) -> Test:
    line.expect("=", f'= or "is missing": {format_name(name)} is a boolean')
    if line.next.text not in ("true", "false"):
        line.expected("true or false")
    return Truth(name, line.take().text == "true")


def _text_test(line: Line, name: str) -> Test:
    negated = line.accept("lacks")
    if not negated:
        line.expect("has", f'"has" or "lacks": {format_name(name)} is a text')
    times = 1
    if line.next.kind == "number":
        times = line.integer(1, MAX_TIMES)
        line.expect("of")
    return Has(name, _pattern(line), times, negated)


def _pattern(line: Line) -> Pattern:
    if line.accept("digits"):
        return Pattern("digits", digits=line.integer(1, MAX_DIGITS))
    is_prefix = line.accept("prefix")
    text = line.string('a word in double quotes, "prefix" or "digits"')
    if len(text) > MAX_WORD_LENGTH:
        line.fail(f"a word has at most {MAX_WORD_LENGTH} characters; use a prefix")
    words = split_words(text)
    if words != [fold(text)]:
        found = ", ".join(map(format_string, words)) or "none"
        line.fail(f"a test takes exactly one word; the words here are: {found}")
    return Pattern("prefix" if is_prefix else "word", words[0])


_TEST_ON = {
    "number": _number_test,
    "category": _category_test,
    "boolean": _boolean_test,
    "text": _text_test,
}
