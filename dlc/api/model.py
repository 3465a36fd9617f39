"""The library's handle on a rule file. Each method loads only what it needs."""

from collections.abc import Callable
from functools import cached_property
from typing import TYPE_CHECKING, Any

from dlc.files import PathLike, write_text
from dlc.rules.ir import Label, RuleFile
from dlc.rules.parser import parse, read_file
from dlc.rules.printer import format_file

if TYPE_CHECKING:
    import numpy as np

    from dlc.scoring.results import Results


class Model:
    """A decision list. It never changes: methods that alter rules return a new one."""

    def __init__(self, file: RuleFile) -> None:
        self.file = file

    @property
    def labels(self) -> tuple[Label, ...]:
        """What the columns of `predict_proba` stand for: the labels, or the topics."""
        if self.file.multilabel:
            return tuple(target.name for target in self.file.targets)
        return self.file.targets[0].labels

    def predict(self, data: Any, **reading: Any) -> Any:
        """Each row's label (None where a rule abstains), or its set of topics."""
        return self._answer(self._results.labels, data, reading)

    def predict_proba(self, data: Any, **reading: Any) -> Any:
        """Each row's probability of each of `labels`; NaN where a rule abstains."""
        return self._answer(self._results.probabilities, data, reading)

    def rule(self, data: Any, **reading: Any) -> Any:
        """The number of the rule that decides each row; a column for each topic."""
        return self._answer(self._results.numbers, data, reading)

    def emit(self, target: str, **options: Any) -> str:
        """Source code in "python", "c" or "sql", with the options of `dlc emit`."""
        from dlc.api.emitting import check_options, emit
        from dlc.backends.options import EmitOptions

        emitting = EmitOptions(**options)
        check_options(target, emitting)
        return emit(self.file, target, emitting)

    def save(self, path: PathLike) -> None:
        write_text(path, str(self))

    def __str__(self) -> str:
        """The rule file's text."""
        return format_file(self.file)

    def __reduce__(self) -> tuple[Callable[[str], "Model"], tuple[str]]:
        """A pickle holds only the rule file's text, so it outlives changes to the IR."""
        return from_text, (str(self),)

    @cached_property
    def _results(self) -> "Results":
        from dlc.scoring.results import Results

        return Results(self.file)

    def _answer(
        self,
        of_rules: Callable[["np.ndarray"], "np.ndarray"],
        data: Any,
        reading: dict[str, Any],
    ) -> Any:
        import numpy as np

        from dlc.scoring.batch import fired_rules
        from dlc.tables.batches import read_tables
        from dlc.tables.options import ReadOptions
        from dlc.tables.source import open_source

        with open_source(data, ReadOptions(**reading)) as source:
            parts = [fired_rules(self.file, t) for t in read_tables(source, self.file)]
        return of_rules(np.concatenate(parts, axis=1))


def load(path: PathLike) -> Model:
    """Read a `.rules` file. Nothing in it is ever run as code."""
    return Model(read_file(path))


def from_text(text: str) -> Model:
    return Model(parse(text))
