"""How library code speaks to whoever runs it: notes, and the progress of long work.

Both go through the `dlc` logger. The command line prints notes and draws a bar; in a
program, warnings reach standard error and the rest is silent unless logging is set up.
"""

import logging

log = logging.getLogger("dlc")


def note(message: str) -> None:
    """Something worth knowing, such as a column's type."""
    log.info("%s", message)


def warn(message: str) -> None:
    """Something that the user should see even in a program, such as rows left out."""
    log.warning("%s", message)


def advance(task: str, done: float, total: float) -> None:
    """Report that `done` of `total` steps of a long task are finished."""
    log.debug("%s: %s of %s", task, done, total, extra={"step": (task, done, total)})
