"""`dlc import`: a rule file from a model that was made elsewhere."""

from dataclasses import asdict
from typing import Annotated

import typer

from dlc.cli.common import OutputPath, output_file, write_result
from dlc.cli.reading import LabelColumn, WeightColumn, with_read_options
from dlc.databases.urls import file_of
from dlc.tables.options import ReadOptions


@with_read_options
def command(
    text: Annotated[
        str,
        typer.Argument(
            metavar="FILE", help="The model as text, or - for standard input."
        ),
    ],
    output: OutputPath = None,
    conflicts: Annotated[
        str | None,
        typer.Option(
            metavar="abstain|popular",
            help="Where rules of a set disagree: give no answer (the default), or "
            "follow the rule that matched the most training rows.",
        ),
    ] = None,
    gaps: Annotated[
        str | None,
        typer.Option(
            metavar="fail|abstain",
            help="Where Weka's PART would blend rules because of a gap: the gap fails "
            "the test (the default), or the list gives no answer.",
        ),
    ] = None,
    data: Annotated[
        str | None,
        typer.Option(
            "--data", metavar="DATA", help="Training rows, to count each rule on."
        ),
    ] = None,
    label: LabelColumn = None,
    weight: WeightColumn = None,
    *,
    reading: ReadOptions,
) -> None:
    """Import Weka's JRip or PART, or an unordered rule set.

    For Weka, give the text that it printed. A rule set is written like a .rules file,
    but its order means nothing and its else is optional. For a scikit-learn tree, call
    dlc.from_sklearn in Python: pickles are never read.
    """
    from dlc.api.importing import import_rules

    output = output_file(output, text, data, file_of(reading.db))
    model = import_rules(
        text,
        data,
        conflicts=conflicts,
        gaps=gaps,
        label=label,
        weight=weight,
        **asdict(reading),
    )
    write_result(str(model), output)
