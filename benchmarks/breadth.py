"""The time and memory of every command, learner and target, on many shapes of input.

python -m benchmarks.breadth [--only "300 classes" ...] [--folder KEEP_INPUTS_HERE]
"""

import argparse
import logging
import shlex
import sys
import tempfile
from collections.abc import Callable
from contextlib import chdir
from functools import partial
from pathlib import Path

import pandas as pd

import dlc
from benchmarks import shapes
from benchmarks.contestants import timed
from benchmarks.processes import DLC, measure

PATIENCE = 40  # seconds, after which a command is stopped
LONG = "10,000 rules"
TABLES = {name: partial(shapes.loans, rows) for name, rows in shapes.USUAL.items()}
SHAPES: dict[str, Callable[[], pd.DataFrame]] = {
    **TABLES,
    **shapes.AWKWARD,
    LONG: partial(shapes.loans, 50_000),
}
COMMANDS = (
    "train t.csv -o m.rules",
    "predict m.rules t.csv",
    "eval m.rules t.csv",
    "refit m.rules t.csv",
    "report m.rules t.csv",
    "show m.rules",
    "check m.rules",
    "diff m.rules edited.rules",
    "verify m.rules",
    "convert m.rules --to tree",
    *(f"emit m.rules --target {target}" for target in ("python", "c", "sql")),
    "emit m.rules --target c --optimize speed",
)
ON_USUAL_TABLES = (
    "predict m.rules t.csv --explain",
    "verify m.rules --data t.csv",
    "train t.csv --max-conditions 8",
    *(
        f"train t.csv --learner {name}"
        for name in ("esc", "prism", "brutedl", "rivest")
    ),
)


def prepare(shape: str) -> None:
    """Write the table, a list for it, and the list without its first rule."""
    if not Path("t.csv").exists():
        SHAPES[shape]().to_csv("t.csv", index=False)
    text = shapes.long_list(10_000) if shape == LONG else str(dlc.train("t.csv"))
    Path("m.rules").write_text(text)
    Path("edited.rules").write_text(text.replace("\nif ", "\n# if ", 1))


def time_shape(shape: str) -> dict[str, str]:
    prepare(shape)
    cells = {}
    for command in (*COMMANDS[shape == LONG :], *ON_USUAL_TABLES * (shape in TABLES)):
        words = ["timeout", PATIENCE, *DLC, *shlex.split(command)]
        cost = measure(words, statuses=(0, 1, 2, 124))
        name = " ".join(
            word for word in command.split() if "." not in word and word != "-o"
        )
        ending = {2: ", refused", 124: ", stopped"}.get(cost.status, "")
        cells[f"`{name}`"] = f"{cost.seconds:.1f} s, {cost.megabytes:,.0f} MB{ending}"
        print(shape, name, cells[f"`{name}`"], sep=": ", file=sys.stderr)
    frame, model = pd.read_csv("t.csv"), dlc.load("m.rules")
    calls: dict[str, Callable[[], object]] = {
        "dlc.train": partial(dlc.train, frame),
        "model.predict": partial(model.predict, frame),
    }
    for name, call in calls.items():
        cells[f"`{name}(frame)`"] = f"{1000 * timed(call)[1]:,.0f} ms"
    return cells


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", nargs="+", choices=SHAPES, default=[*SHAPES])
    parser.add_argument("--folder")
    arguments = parser.parse_args()
    logging.disable(logging.WARNING)
    results = {}
    with tempfile.TemporaryDirectory() as scratch:
        for shape in arguments.only:
            folder = Path(arguments.folder or scratch, shape)
            folder.mkdir(parents=True, exist_ok=True)
            with chdir(folder):
                results[shape] = time_shape(shape)
    for usual in (True, False):
        table = pd.DataFrame(
            {s: r for s, r in results.items() if (s in TABLES) == usual}
        )
        rows = [["", *table.columns], ["---"] * (len(table.columns) + 1)]
        rows += table.fillna("").reset_index().to_numpy().tolist()
        print("".join(f"| {' | '.join(row)} |\n" for row in rows))


if __name__ == "__main__":
    main()
