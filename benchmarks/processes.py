"""The time and peak memory of a whole command, by GNU time, or of one call."""

import ctypes
import gc
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

import pyarrow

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


def measure_call(call: Callable[[], object]) -> Cost:
    """The time of a call in this process, and how far it raises memory. Linux only."""

    def megabytes(field: str) -> float:
        status = Path("/proc/self/status").read_text()
        return int(status.partition(f"{field}:")[2].split()[0]) / 1024

    gc.collect()  # memory that is free but kept would hide what the call takes
    pyarrow.default_memory_pool().release_unused()
    ctypes.CDLL(None).malloc_trim(0)
    Path("/proc/self/clear_refs").write_text("5")  # resets the peak
    before, start = megabytes("VmRSS"), time.perf_counter()
    call()
    return Cost(time.perf_counter() - start, max(megabytes("VmHWM") - before, 0), 0)
