"""Generated Python beside m2cgen's, in ns a row.

The comparison that counts is of one job: from a dict of a row's values to its label. For
m2cgen that is one expression which lists the columns that the tree tests, a call of
`score`, and finding the highest score. The time of `score` alone, on a ready list, is
given too.

    python -m benchmarks.python_speed [DATA_FOLDER]
"""

import sys
from collections.abc import Callable, Iterable, Sequence
from statistics import geometric_mean
from typing import Any

import m2cgen
import numpy as np

from benchmarks.native import seconds
from benchmarks.peer_trees import HEADING, Pairing, pairings

ROWS = 10_000
COLUMNS = ("readable", "speed", "m2cgen", "m2cgen, score alone")


def defined(code: str) -> dict[str, Any]:
    names: dict[str, Any] = {}
    exec(code, names)
    return names


def m2cgen_module(pairing: Pairing) -> str:
    gaps, cells = pairing.rows.isna().any(), []
    for name, value in pairing.tree_columns:
        if not isinstance(value, float):
            cells.append(f"1.0 if row[{name!r}] == {value!r} else 0.0")
        elif gaps[name]:
            cells.append(f"v if (v := row[{name!r}]) == v else {value!r}")
        else:
            cells.append(f"row[{name!r}]")
    return (
        f"{m2cgen.export_to_python(pairing.tree)}\n"
        f"LABELS = {pairing.tree.classes_.tolist()!r}\n"
        f"def predict(row):\n    scores = score([{', '.join(cells)}])\n"
        "    return LABELS[scores.index(max(scores))]\n"
    )


def nanoseconds(function: Callable[[Any], Any], rows: Sequence[Any]) -> float:
    return seconds(lambda: list(map(function, rows)), 3) / len(rows) * 1e9


def report(pairs: Iterable[Pairing]) -> None:
    print(f"{HEADING}| {' | '.join(COLUMNS)} |\n" + "|---" * (3 + len(COLUMNS)) + "|")
    table = []
    for pairing in pairs:
        drawn = np.random.default_rng(0).integers(len(pairing.rows), size=ROWS)
        rows = pairing.rows.iloc[drawn].to_dict("records")
        ours = [defined(pairing.model.emit("python", optimize=f)) for f in COLUMNS[:2]]
        peer = defined(m2cgen_module(pairing))
        expected = list(pairing.model.predict(pairing.rows.iloc[drawn]))
        assert all(list(map(code["predict"], rows)) == expected for code in ours)
        times = [nanoseconds(code["predict"], rows) for code in (*ours, peer)]
        times.append(nanoseconds(peer["score"], pairing.tree_rows[drawn].tolist()))
        print(
            f"{pairing.heading()}| {' | '.join(f'{t:.0f}' for t in times)} |",
            flush=True,
        )
        table.append(times)
    means = (f"{geometric_mean(column):.0f}" for column in zip(*table))
    print(f"| geometric mean | | | {' | '.join(means)} |")


if __name__ == "__main__":
    report(pairings(sys.argv[1] if len(sys.argv) > 1 else None))
