"""The arguments that most commands take, and where their results go."""

import sys
from collections.abc import Callable
from typing import Annotated, Any

import typer

from dlc.errors import DlcError
from dlc.files import check_output, write_text

ModelPath = Annotated[
    str, typer.Argument(metavar="MODEL", help="A .rules file, or - for standard input.")
]
OutputPath = Annotated[
    str | None,
    typer.Option(
        "-o", "--output", metavar="FILE", help="Write here, not to standard output."
    ),
]


def output_file(output: str | None, *inputs: str | None) -> str | None:
    """The file that `-o` names, checked before work starts; None is standard output."""
    if output is None or output == "-":
        return None
    check_output(output, inputs)
    return output


def parse_pairs(
    flag: str, form: str, given: list[str] | None, read: Callable[[str], Any] = str
) -> dict[str, Any]:
    """The values of a repeated `NAME=VALUE` option. A name may itself hold `=`."""
    values = {}
    for pair in given or ():
        try:
            name, value = pair.rsplit("=", 1)
            values[name] = read(value)
        except ValueError:
            raise DlcError(f'{flag} takes {form}, not "{pair}"') from None
    return values


def write_result(text: str, output: str | None) -> None:
    if output is None:
        sys.stdout.write(text)
    else:
        write_text(output, text)
