"""The cells worth trying in an input: at each test's edge, and where engines disagree."""

import math
import sys
from collections.abc import Iterable, Mapping
from random import Random
from typing import Any

from dlc.logic.numbers import Grid, doubles_near
from dlc.rules.ir import Compare, Has, Input, Member, Pattern, RuleFile, Test
from dlc.rules.values import gap_numbers
from dlc.rules.words import folds_into

_EXTREMES = (0.0, -0.0, math.inf, -math.inf, sys.float_info.max, -sys.float_info.max)
_UNSEEN = "never seen"
_SEPARATORS = (" ", " ", ", ", "\n", "-", "_", "\u00a0", "\u201d \u201c", " ! ")


def gap_cells(input: Input) -> list[Any]:
    """Each way to leave the input empty."""
    if input.kind == "text":
        return [None, ""]
    cells: list[Any] = [None, "", *input.missing]
    if input.kind == "number":
        cells += [math.nan, *gap_numbers(input)]
    return cells


def edge_cells(test: Test, input: Input, grid: Grid = doubles_near) -> list[Any]:
    """The cells on which a slightly wrong version of the test would differ from it."""
    if isinstance(test, Compare):
        return list(grid(test.threshold))
    if isinstance(test, Member):
        return [*test.values, _UNSEEN]
    return [False, True] if input.kind == "boolean" else []


def lookalikes(test: Test) -> list[str]:
    """The texts that a careless match would confuse with what the test names."""
    if isinstance(test, Member):
        return _near_misses(test.values[0])
    return _near_words(test.pattern) if isinstance(test, Has) else []


def odd_cells(input: Input, grid: Grid = doubles_near) -> list[Any]:
    """The cells that try how an input is read, whatever the test."""
    gaps = [*gap_cells(input), " ", *(f" {mark} " for mark in input.missing)]
    if input.kind == "number":
        edges = [n for x in (*_EXTREMES, *gap_numbers(input)) for n in grid(x)]
        spelled = ["12", " -0.5 ", "+.5e1"] if grid is doubles_near else []
        return [*gaps, *edges, *spelled]
    if input.kind == "boolean":
        return [*gaps, False, True, "true", "FALSE", " True ", "0", "1"]
    near_marks = [cell for mark in input.missing for cell in _near_misses(mark)]
    return [*gaps, *near_marks, _UNSEEN]


def _near_misses(value: str) -> list[str]:
    """Spellings that a collation or a careless comparison would take for `value`."""
    spellings = [_other_case(value), f"{value} ", f" {value}", f"{value}x", value[:-1]]
    return [spelling for spelling in spellings if spelling != value]


def _near_words(pattern: Pattern) -> list[str]:
    """Words that just match a pattern, and words that just fail to."""
    if pattern.kind == "digits":
        run = ("9081726354" * 10)[: pattern.digits]
        return [run, f"x{run}x", f"{run[1:]}x0", f"{run[1:]}-0", f"{run[1:]}\u0663"]
    word = pattern.text
    quoted = f"\u201c{_other_case(word)}\u201d"
    return [word, quoted, f"{word}x", f"x{word}", f"{word}é", word[:-1]]


def _other_case(text: str) -> str:
    if text.isascii():
        return text.swapcase()
    capitals = {small: capital for capital, small in folds_into(text).items()}
    return "".join(capitals.get(letter, letter) for letter in text)


def cell_pools(file: RuleFile, grids: Mapping[str, Grid] = {}) -> dict[str, list[Any]]:
    """For each used input, its odd cells and the edge cells of all its tests."""
    pools = {
        input.name: odd_cells(input, grids.get(input.name, doubles_near))
        for input in file.used_inputs
    }
    for test in dict.fromkeys(file.tests()):
        grid = grids.get(test.input, doubles_near)
        pools[test.input] += edge_cells(test, file.input_named[test.input], grid)
        pools[test.input] += lookalikes(test)
    return pools


def random_rows(
    file: RuleFile,
    random: Random,
    count: int,
    pools: Mapping[str, list[Any]] | None = None,
) -> list[dict[str, Any]]:
    """Rows for the used inputs, with each cell drawn from its input's pool."""
    cells = cell_pools(file) if pools is None else pools
    return [
        {i.name: _draw(random, i, cells[i.name]) for i in file.used_inputs}
        for _ in range(count)
    ]


def _draw(random: Random, input: Input, pool: list[Any]) -> Any:
    if input.kind != "text" or random.random() > 0.8:
        return random.choice(pool)
    return _joined(random, (random.choice(pool) for _ in range(random.randint(2, 6))))


def _joined(random: Random, texts: Iterable[str | None]) -> str:
    return "".join(text + random.choice(_SEPARATORS) for text in texts if text)
