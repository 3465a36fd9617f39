"""Running a rule file over labelled data, in batches, and measuring it."""

from typing import Any, NamedTuple

from dlc.errors import DlcError
from dlc.rules.ir import Label, RuleFile
from dlc.scoring import metrics
from dlc.scoring.counting import Tallies, tally_batches
from dlc.tables.batches import read_datasets
from dlc.tables.options import ReadOptions, Roles
from dlc.tables.source import open_source


class Tallied(NamedTuple):
    """What a file's rules decided on some data."""

    file: RuleFile
    tallies: Tallies
    unknown: tuple[Label, ...]  # true labels that the file lacks

    def evaluation(self) -> metrics.Evaluation:
        return metrics.evaluate([(self.file, self.tallies)], self.unknown)


def tally_data(
    file: RuleFile, data: Any, roles: Roles, reading: ReadOptions
) -> Tallied:
    with open_source(data, reading) as source:
        tallies, unknown = tally_batches(file, read_datasets(source, file, roles))
    if not tallies[0].any():
        raise DlcError(f"{source.name}: every row has the weight 0; check --weight")
    return Tallied(file, tallies, unknown)
