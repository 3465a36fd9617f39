"""`dlc show`: a rule file with each rule's stored record."""

from dlc.cli.common import ModelPath, OutputPath, output_file, write_result
from dlc.report.terminal import format_rules
from dlc.rules.parser import read_file


def command(model: ModelPath, output: OutputPath = None) -> None:
    """Show the rules, each with its coverage and error rate.

    The figures come from the counts stored in the file. For figures on other rows, use
    dlc eval.
    """
    output = output_file(output, model)
    write_result(format_rules(read_file(model)), output)
