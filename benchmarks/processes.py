"""The time and peak memory of a whole command, by GNU time."""

import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Mapping, Sequence
from typing import NamedTuple

DLC = (sys.executable, "-m", "dlc")


class Cost(NamedTuple):
    seconds: float
    megabytes: float
    status: int


def measure(
    command: Sequence[object],
    environment: Mapping[str, str] | None = None,
    statuses: Sequence[int] = (0,),
) -> Cost:
    """Run a command. Its exit status must be one of `statuses`."""
    with tempfile.NamedTemporaryFile("r") as report:
        start = time.perf_counter()
        result = subprocess.run(
            ["time", "-f", "%M", "-o", report.name, *map(str, command)],
            stdout=subprocess.DEVNULL,
            stderr=subprocess.PIPE,
            text=True,
            env={**os.environ, **(environment or {})},
        )
        seconds = time.perf_counter() - start
        if result.returncode not in statuses:
            raise SystemExit(f"{' '.join(map(str, command))}\n{result.stderr}")
        return Cost(seconds, int(report.read().split()[-1]) / 1024, result.returncode)
