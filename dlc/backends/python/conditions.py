"""Inputs and tests as Python.

Each input is read once into a local variable. A gap becomes a value that passes no
ordinary test: NaN for a number, "" for a category, None for a boolean. A text becomes a
dict of counts, keyed by "word", "prefix*" and "#digits".
"""

import keyword

from dlc.backends.naming import distinct_names, plain_name
from dlc.backends.python.syntax import INDENT, bracketed, flat, literal, width
from dlc.rules.ir import Compare, Has, Input, Member, Missing, Pattern, RuleFile, Test
from dlc.rules.values import gap_marks, gap_numbers, named_values

_RESERVED = frozenset(("row", "type", "float", "int", "str", "match", "print", "exec"))


def pattern_key(pattern: Pattern) -> str:
    if pattern.kind == "digits":
        return f"#{pattern.digits}"
    return pattern.text + ("*" if pattern.kind == "prefix" else "")


class Speller:
    """Spells tests in at most `room` columns, moving what is longer to constants."""

    def __init__(self, file: RuleFile, room: int) -> None:
        self.file, self.room = file, room
        self.constants: dict[tuple[str, ...] | str, str] = {}
        self.spelled: dict[Test, str] = {}

        def spell(text: str) -> str:
            name = plain_name(text, "input", room - 32).lower()
            return f"{name}_" if keyword.iskeyword(name) or name in _RESERVED else name

        inputs = [input.name for input in file.used_inputs]
        self.locals = dict(zip(inputs, distinct_names(inputs, spell)))

    def definitions(self) -> list[str]:
        """The constants that the tests spelled so far need."""
        return [
            (
                bracketed(f"({name},) = (", [value], ")")
                if isinstance(value, str)
                else bracketed(f"{name} = {{", value, "}")
            )
            for value, name in self.constants.items()
        ]

    def reading(self, input: Input, quick: bool) -> list[str]:
        """The statements that read one input. `quick` ones skip a call if they can."""
        local, key = self.locals[input.name], literal(input.name)
        reader = "loose" if input.spelling == "loose" else input.kind
        arguments = ["row", key]
        if input.missing and input.kind != "text":
            gaps: list[str | float] = [*gap_marks(input)]
            gaps += gap_numbers(input) if input.kind == "number" else ()
            arguments.append(self._set(tuple(map(literal, gaps)), 30))
        call = f"{local} = _read_{reader}("
        ready = {"number": "float", "category": "str"}.get(reader)
        if not quick or not ready or input.missing or width(key) > 50:
            return [bracketed(INDENT + call, arguments, ")")]
        lines = [
            f"{INDENT}{local} = row[{key}]",
            f"{INDENT}if type({local}) is not {ready}:",
        ]
        if reader != "number":
            return [*lines, bracketed(2 * INDENT + call, arguments, ")")]
        return [
            *lines,
            f"{2 * INDENT}if type({local}) is int:",
            f"{3 * INDENT}{local} += 0.0",
            f"{2 * INDENT}else:",
            bracketed(3 * INDENT + call, arguments, ")"),
        ]

    def test(self, test: Test) -> str:
        if test not in self.spelled:
            self.spelled[test] = self._spell(test, self.locals[test.input])
        return self.spelled[test]

    def _spell(self, test: Test, local: str) -> str:
        if isinstance(test, Compare):
            threshold = literal(float(test.threshold))
            return f"{local} {test.operator} {threshold}"
        if isinstance(test, Member):
            return self._member(test, local)
        if isinstance(test, Has):
            key = literal(pattern_key(test.pattern))
            if width(key) > self.room - len(local) - 17:
                key = self._constant(key)
            if test.times == 1:
                return f"{key} {'not in' if test.negated else 'in'} {local}"
            return f"{local}.get({key}, 0) {'<' if test.negated else '>='} {test.times}"
        if isinstance(test, Missing):
            kind = self.file.input_named[test.input].kind
            if kind == "number":
                return f"{'not ' if test.negated else ''}_is_nan({local})"
            if kind == "category":
                return f'{local} {"!=" if test.negated else "=="} ""'
            return f"{local} is {'not ' if test.negated else ''}None"
        return f"{local} is {test.value}"

    def _member(self, test: Member, local: str) -> str:
        named = named_values(self.file.input_named[test.input], test.values)
        values = tuple(map(literal, ("", *named) if test.negated else named))
        if not values:
            return "False"  # every value that it names marks a gap
        room = self.room - len(local) - len(" not in ")
        if len(values) == 1 and width(values[0]) <= room:
            return f"{local} {'!=' if test.negated else '=='} {values[0]}"
        return f"{local} {'not in' if test.negated else 'in'} {self._set(values, room)}"

    def _set(self, values: tuple[str, ...], room: int) -> str:
        text = flat("{", values, "}")
        return text if width(text) <= room else self._constant(values)

    def _constant(self, value: tuple[str, ...] | str) -> str:
        name = (
            f"_{'WORD' if isinstance(value, str) else 'SET'}_{len(self.constants) + 1}"
        )
        return self.constants.setdefault(value, name)
