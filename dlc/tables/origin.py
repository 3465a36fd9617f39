"""What every format gives: a `Source`, which can be read in batches again and again."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from dlc import progress
from dlc.errors import DlcError
from dlc.tables import cells
from dlc.tables.cells import Cells
from dlc.tables.options import ReadOptions

MAX_COLUMNS = 100_000
BATCH_CELLS = 1_000_000  # about as many as a file's batch holds


@dataclass(frozen=True)
class Batch:
    columns: dict[str, Cells]
    numbers: range | np.ndarray  # each row's line in a text file, else its row number
    text: bytes | None = None  # the rows as a delimited file spelled them, one a line

    @property
    def rows(self) -> int:
        return len(self.numbers)

    def numbers_at(self, rows: np.ndarray) -> np.ndarray:
        if isinstance(self.numbers, range):
            return rows + self.numbers.start
        return self.numbers[rows]

    def take(self, rows: np.ndarray) -> "Batch":
        taken = {name: cells.take(self.columns[name], rows) for name in self.columns}
        return Batch(taken, self.numbers_at(rows))


@dataclass(frozen=True)
class Source:
    name: str  # for messages
    header: tuple[str, ...]  # as written; a name may be empty
    read: Callable[[Sequence[str]], Iterator[Batch]]  # the named columns of every row
    options: ReadOptions = ReadOptions()
    unit: str = "row"  # what `Batch.numbers` count: "row" or "line"
    untyped: bool = False  # the format cannot tell the label 1 from the label "1"
    in_memory: bool = False
    positional: bool = False  # the columns have no names of their own
    delimiter: str | None = None
    decimal: str | None = None  # the mark that the file's first rows clearly use
    regional: bool = False  # saved so that 1.234 might be a thousand and more
    names: tuple[str, ...] = field(init=False)
    _said: set[str] = field(default_factory=set)

    def __post_init__(self) -> None:
        object.__setattr__(self, "names", column_names(self.header, self.name))

    def place(self, number: int) -> str:
        if self.unit == "line":
            return f"{self.name}:{number}"
        return f"{self.name}, row {number}"

    def warn(self, message: str, topic: str | None = None) -> None:
        """Warn once for each topic, however often the source is read."""
        if (topic or message) not in self._said:
            self._said.add(topic or message)
            progress.warn(message)

    def leave_out(self, number: int, what: str) -> None:
        """Report a row that is not data. Past the first twenty, say only that."""
        if len(self._said) < 20:
            self.warn(f"{self.place(number)}: left out: {what}")
        else:
            self.warn(f"{self.place(number)} and others: left out: {what}", what)


@dataclass(frozen=True)
class Field:
    """One column of one batch, with what is needed to point at a cell."""

    source: Source
    batch: Batch
    name: str

    @property
    def cells(self) -> Cells:
        return self.batch.columns[self.name]

    def take(self, rows: np.ndarray) -> "Field":
        alone = Batch({self.name: self.cells}, self.batch.numbers)
        return replace(self, batch=alone.take(rows))

    def shown(self, text: str) -> str:
        return "a cell" if self.source.options.private else shown(text)

    def error(self, row: int, text: str, problem: str) -> DlcError:
        place = self.source.place(self.batch.numbers[row])
        return DlcError(f'{place}: column "{self.name}": {self.shown(text)} {problem}')

    def warn(self, topic: str, message: str) -> None:
        self.source.warn(f'column "{self.name}": {message}', f"{topic} {self.name}")


def shown(text: str) -> str:
    """A cell as a message quotes it: short, and with no control characters."""
    visible = "".join(c if c.isprintable() else ascii(c)[1:-1] for c in text[:40])
    return f'"{visible}{"..." * (len(text) > 40)}"'


def column_names(header: Sequence[str], source: str) -> tuple[str, ...]:
    """The header with a name for each unnamed column. Refuses one that is unusable."""
    if len(header) > MAX_COLUMNS:
        raise DlcError(
            f"{source}: {len(header):,} columns is over the limit of {MAX_COLUMNS:,}; "
            "each row of the table should be one case"
        )
    names = tuple(name or f"column_{n}" for n, name in enumerate(header, 1))
    if len(set(names)) < len(names):
        [(twice, _)] = Counter(names).most_common(1)
        raise DlcError(f"{source}: two columns are named {shown(twice)}; rename one")
    if "\0" in "".join(names):
        raise DlcError(
            f"{source}: a column name holds a NUL; if this is a table of text, "
            "name its encoding, as in --encoding utf-16-le"
        )
    return names


def numbered_names(width: int) -> tuple[str, ...]:
    return tuple(f"x{position}" for position in range(width))
