"""The `--class-weight` option."""

from typing import Annotated, Any

import typer

from dlc.cli.common import parse_pairs

ClassWeights = Annotated[
    list[str] | None,
    typer.Option(metavar="balanced|LABEL=W", help="How much each label's rows count."),
]


def parse_class_weight(given: list[str] | None) -> Any:
    """The library's `class_weight`: None, "balanced", or a weight for some labels."""
    if not given or given == ["balanced"]:
        return "balanced" if given else None
    return parse_pairs("--class-weight", "balanced or LABEL=W", given)
