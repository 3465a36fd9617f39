"""`dlc diff`: whether two rule files answer alike on every possible row."""

from typing import Annotated

import typer

from dlc.cli.common import OutputPath, output_file, write_result
from dlc.cli.reading import (
    DataArgument,
    DataOption,
    LabelColumn,
    WeightColumn,
    one_table,
    with_read_options,
)
from dlc.databases.urls import file_of
from dlc.rules.parser import read_file
from dlc.tables.options import ReadOptions, Roles


@with_read_options
def command(
    old: Annotated[str, typer.Argument(metavar="OLD", help="A .rules file, or -.")],
    new: Annotated[str, typer.Argument(metavar="NEW", help="A .rules file, or -.")],
    table_path: DataArgument = None,
    data: DataOption = None,
    output: OutputPath = None,
    labels_only: Annotated[
        bool, typer.Option("--labels-only", help="Ignore the probabilities.")
    ] = False,
    examples: Annotated[
        int, typer.Option(metavar="N", help="Show at most this many differing rows.")
    ] = 10,
    label: LabelColumn = None,
    weight: WeightColumn = None,
    *,
    reading: ReadOptions,
) -> None:
    """Prove that two lists agree on every possible row, or show rows where they differ.

    The exit status is 0 if every row gets the same label and probabilities, and 1 if
    not. With data, it also counts the rows that change and shows how accuracy moves.
    """
    from dlc.api.diffing import diff

    data = one_table(table_path, data)
    output = output_file(output, old, new, data, file_of(reading.db))
    result = diff(
        read_file(old),
        read_file(new),
        data,
        labels_only=labels_only,
        examples=examples,
        roles=Roles(label=label, weight=weight),
        reading=reading,
    )
    write_result(str(result), output)
    raise typer.Exit(0 if result.ok else 1)
