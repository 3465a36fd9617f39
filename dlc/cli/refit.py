"""`dlc refit`: recount an edited list on data."""

from typing import Annotated

import typer

from dlc.cli.common import ModelPath, OutputPath, output_file, write_result
from dlc.cli.reading import DataPath, LabelColumn, WeightColumn, with_read_options
from dlc.cli.weighting import ClassWeights, parse_class_weight
from dlc.databases.urls import file_of
from dlc.rules.parser import read_file
from dlc.rules.printer import format_file
from dlc.tables.options import ReadOptions, Roles


@with_read_options
def command(
    model: ModelPath,
    data: DataPath = None,
    output: OutputPath = None,
    label: LabelColumn = None,
    weight: WeightColumn = None,
    class_weight: ClassWeights = None,
    relabel: Annotated[
        bool, typer.Option("--relabel", help="Also give each rule its likeliest label.")
    ] = False,
    *,
    reading: ReadOptions,
) -> None:
    """Recount an edited list on data, so that its probabilities are right again.

    Conditions, labels and comments stay as written. A rule that decides no row, or whose
    label is not the commonest among its rows, gets a warning. If the list was trained
    with --weight or --class-weight, give them again.
    """
    from dlc.api.evaluating import tally_data
    from dlc.api.refitting import refit

    output = output_file(output, model, data, file_of(reading.db))
    weights = parse_class_weight(class_weight)
    roles = Roles(label=label, weight=weight)
    tallied = tally_data(read_file(model), data, roles, reading)
    write_result(format_file(refit(tallied, relabel, weights)), output)
