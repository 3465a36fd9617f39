"""Shows the library's notes, and on a terminal its progress, on standard error."""

import logging
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import TYPE_CHECKING

from dlc.progress import log

if TYPE_CHECKING:
    from rich.progress import Progress

_PATIENCE = 0.5  # seconds of work before a bar is worth drawing


class _Terminal(logging.Handler):
    def __init__(self) -> None:
        super().__init__()
        self.bar: Progress | None = None
        self.started = time.monotonic()

    def emit(self, record: logging.LogRecord) -> None:
        if record.levelno >= logging.INFO:
            prefix = "warning: " if record.levelno >= logging.WARNING else ""
            with suppress(OSError):  # a note that cannot be shown stops no work
                print(prefix + record.getMessage(), file=sys.stderr)
        elif sys.stderr.isatty() and time.monotonic() - self.started > _PATIENCE:
            self.draw(*vars(record)["step"])

    def draw(self, task: str, done: float, total: float) -> None:
        from rich.console import Console
        from rich.progress import Progress

        if done >= total:
            self.clear()
            return
        if self.bar is None:
            console = Console(stderr=True)
            self.bar = Progress(console=console, transient=True, redirect_stdout=False)
            self.bar.add_task(task)
            self.bar.start()
        self.bar.update(
            self.bar.task_ids[0], description=task, completed=done, total=total
        )

    def clear(self) -> None:
        if self.bar is not None:
            self.bar.stop()
            self.bar = None


@contextmanager
def showing_messages() -> Iterator[None]:
    terminal, level = _Terminal(), log.level
    log.addHandler(terminal)
    log.setLevel(logging.DEBUG)
    try:
        yield
    finally:
        terminal.clear()
        log.removeHandler(terminal)
        log.setLevel(level)
