"""`dlc report`: one HTML page to hand over."""

from typing import Annotated

import typer

from dlc.cli.common import ModelPath, OutputPath, output_file, write_result
from dlc.cli.reading import DataPath, LabelColumn, WeightColumn, with_read_options
from dlc.databases.urls import file_of
from dlc.rules.parser import read_file
from dlc.tables.options import ReadOptions, Roles


@with_read_options
def command(
    model: ModelPath,
    data: DataPath = None,
    output: OutputPath = None,
    label: LabelColumn = None,
    weight: WeightColumn = None,
    title: Annotated[
        str | None,
        typer.Option(
            metavar="TEXT", help="The heading. By default, the target's name."
        ),
    ] = None,
    *,
    reading: ReadOptions,
) -> None:
    """Write one self-contained HTML page about the rules.

    It has each rule's coverage, class mix and error rate, the confusion matrix,
    precision-recall and calibration plots, and a form for trying a row. It holds no row
    of the data and uses no network. Without DATA it has the stored counts and the form.
    """
    from dlc.api.reporting import report

    output = output_file(output, model, data, file_of(reading.db))
    roles = Roles(label=label, weight=weight)
    write_result(report(read_file(model), data, roles, reading, title), output)
