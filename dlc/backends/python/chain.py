"""A decision list as Python statements that return from the first rule that matches."""

from collections.abc import Callable, Sequence

from dlc.backends.python.conditions import Speller
from dlc.backends.python.syntax import INDENT, branch
from dlc.backends.splitting import Choice, Split

# CPython compiles each `elif` one level deeper, and gives up at a depth that depends on
# the caller's stack. Longer lists are written as separate `if` statements.
LONGEST_ELIF = 200


def statements(
    tree: Split | Sequence[Choice],
    speller: Speller,
    result: Callable[[int], str],
    remarks: Callable[[int], list[str]],
    margin: str = INDENT,
) -> list[str]:
    """`result` and `remarks` give the returned value and the comments for a rule number."""
    lines = []
    while isinstance(tree, Split):
        lines += branch(margin, "if", [[speller.test(tree.test)]], [])
        lines += statements(tree.passed, speller, result, remarks, margin + INDENT)
        tree = tree.failed
    chained = 1 < len(tree) <= LONGEST_ELIF
    for position, (number, clauses) in enumerate(tree):
        if clauses or chained:
            tests = [list(map(speller.test, clause)) for clause in clauses]
            keyword = "elif" if chained and position else "if"
            lines += branch(margin, keyword, tests, remarks(number))
            lines.append(f"{margin}{INDENT}return {result(number)}")
        else:
            lines += [f"{margin}# {remark}" for remark in remarks(number)]
            lines.append(f"{margin}return {result(number)}")
    return lines
