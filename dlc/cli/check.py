"""`dlc check`: dead rules, needless tests and, with data, stale counts."""

from typing import Annotated

import typer

from dlc.cli.common import ModelPath, OutputPath, output_file, write_result
from dlc.cli.eval import LabelColumn, WeightColumn
from dlc.cli.reading import with_read_options
from dlc.cli.weighting import ClassWeights, parse_class_weight
from dlc.errors import DlcError
from dlc.rules.parser import read_file
from dlc.tables.options import ReadOptions, Roles

DataArgument = Annotated[
    str | None,
    typer.Argument(metavar="[DATA]", help="A table, or - for standard input."),
]
DataOption = Annotated[
    str | None, typer.Option("--data", metavar="DATA", help="The same as DATA.")
]


def one_table(argument: str | None, option: str | None) -> str | None:
    if argument is not None and option is not None:
        raise DlcError("two tables were given; name one, with or without --data")
    return option if argument is None else argument


@with_read_options
def command(
    model: ModelPath,
    table_path: DataArgument = None,
    data: DataOption = None,
    output: OutputPath = None,
    label: LabelColumn = None,
    weight: WeightColumn = None,
    class_weight: ClassWeights = None,
    *,
    reading: ReadOptions,
) -> None:
    """Find rules that can never fire, and tests that are contradictory or redundant.

    With the training data, it also finds stale counts, and notes rules that are wrong
    when read without those above them. Problems give exit status 1; notes do not.
    """
    from dlc.api.checking import check

    data = one_table(table_path, data)
    output = output_file(output, model, data, reading.database_file)
    roles, weights = Roles(label=label, weight=weight), parse_class_weight(class_weight)
    review = check(read_file(model), data, roles, reading, weights)
    write_result(review.format("<stdin>" if model == "-" else model), output)
    raise typer.Exit(0 if review.ok else 1)
