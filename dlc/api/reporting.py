"""From a rule file, and labelled data if there is any, to the HTML report."""

from typing import Any

from dlc.api.evaluating import tally_data
from dlc.report.page import render_page
from dlc.rules.ir import RuleFile
from dlc.tables.options import ReadOptions, Roles


def report(
    file: RuleFile, data: Any, roles: Roles, reading: ReadOptions, title: str | None
) -> str:
    title = title or ("Topics" if file.multilabel else file.targets[0].name)
    if not reading.has_rows(data):
        return render_page(file, title)
    tallied = tally_data(file, data, roles, reading)
    return render_page(file, title, (tallied.tallies, tallied.evaluation()))
