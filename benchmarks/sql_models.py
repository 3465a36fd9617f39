"""Runs a rule file's SQL on every row of a data file, on each engine.

    python -m benchmarks.sql_models RULES_FILE DATA_FILE [DIALECT ...]

The seconds include sending the rows and fetching the answers.
"""

import sys
import time

from benchmarks.agreement import check
from dlc.backends.options import DIALECTS, EmitOptions
from dlc.differential.comparison import expected_answers
from dlc.rules.parser import read_file
from dlc.tables.batches import read_cells
from dlc.tables.options import ReadOptions
from dlc.tables.source import open_source


def main(rules: str, data: str, *dialects: str) -> int:
    file = read_file(rules)
    with open_source(data, ReadOptions()) as source:
        rows = list(read_cells(source, file))
    expected, total = expected_answers(file, rows), 0
    print(f"{len(file.targets)} targets, {file.conditions:,} conditions\n")
    print("| engine | rows | mismatches | seconds |\n|---|--:|--:|--:|")
    for dialect in dialects or DIALECTS:
        start = time.perf_counter()
        options = EmitOptions(dialect=dialect, table="t")
        checks, wrong = check(dialect, file, options, rows, expected)
        seconds = time.perf_counter() - start
        print(f"| {dialect} | {checks:,} | {wrong:,} | {seconds:.1f} |", flush=True)
        total += wrong
    return int(total > 0)


if __name__ == "__main__":
    if len(sys.argv) < 3:
        raise SystemExit(__doc__)
    raise SystemExit(main(*sys.argv[1:]))
