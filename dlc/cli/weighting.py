"""The `--class-weight` option."""

from typing import Annotated, Any

import typer

from dlc.errors import DlcError

ClassWeights = Annotated[
    list[str] | None,
    typer.Option(metavar="balanced|LABEL=W", help="How much each label's rows count."),
]


def parse_class_weight(given: list[str] | None) -> Any:
    """The library's `class_weight`: None, "balanced", or a weight for some labels."""
    if not given or given == ["balanced"]:
        return "balanced" if given else None
    for pair in given:
        if "=" not in pair:
            raise DlcError(f'--class-weight takes balanced or LABEL=W, not "{pair}"')
    return dict(pair.rsplit("=", 1) for pair in given)
