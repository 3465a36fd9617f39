"""The SQL back end: one flat CASE, in the spelling that is exact on one engine."""

from dlc.backends.options import EmitOptions
from dlc.backends.sql.statements import Statement
from dlc.errors import DlcError
from dlc.rules.ir import RuleFile


def emit(file: RuleFile, options: EmitOptions) -> str:
    statement = Statement(file, options)
    if options.table is not None:
        return statement.select(options.table)
    if options.probabilities:
        raise DlcError("--probabilities adds columns to a SELECT; add --table TABLE")
    return statement.bare()
