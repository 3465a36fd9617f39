"""Independent jobs on threads, with results in order whatever the thread count."""

import os
import threading
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

from dlc import progress

Item = TypeVar("Item")
Result = TypeVar("Result")

_thread = threading.local()


def available_threads() -> int:
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


def map_jobs(
    job: Callable[[Item], Result],
    items: Sequence[Item],
    threads: int | None,
    task: str,
    movable: Callable[[Item], bool] = lambda item: True,
) -> list[Result]:
    """`job(item)` for each item. Jobs that are started inside a job run in turn.

    An error or Ctrl-C abandons the jobs on other threads. So a job that must tidy up
    is not `movable`, and runs on the caller's.
    """
    if len(items) < 2 or getattr(_thread, "in_job", False):
        return [job(item) for item in items]

    def run(item: Item) -> Result:
        _thread.in_job = True
        try:
            with progress.muted():
                return job(item)
        finally:
            _thread.in_job = False

    workers = min(threads or available_threads(), len(items))
    pool = ThreadPoolExecutor(workers) if workers > 1 else None
    results: list[Result] = []
    try:
        progress.advance(task, 0, len(items))
        futures = [pool.submit(run, i) if pool and movable(i) else None for i in items]
        for item, future in zip(items, futures):
            results.append(future.result() if future else run(item))
            progress.advance(task, len(results), len(items))
    finally:
        if pool:
            pool.shutdown(wait=False, cancel_futures=True)  # Ctrl-C waits for no job
    return results
