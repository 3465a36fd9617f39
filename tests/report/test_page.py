"""The report keeps users' text as text, holds no data, and shows the right figures."""

import json
import re
from random import Random

import numpy as np
import pytest

from dlc.api.model import Model, from_text
from dlc.report import plots
from dlc.report.page import render_page
from dlc.report.records import records
from dlc.scoring.metrics import evaluate
from tests.browser import chromium, visit
from tests.random_lists import random_file

MARKUP = "</script></title><!--<img src=x>'\" &amp; {{ 7*7 }}"

TOWNS = from_text("""dlc 1
    input age: number
    input town: category
    target y: "no", "yes"
    if age < 18 and town != "Ely" then "yes" [0, 2]
    else "no" [2, 1]""")
ROWS = {
    "age": [3.14159, 7, 40, 50, 60],
    "town": ["Secretville", "Rye", "Ely", "Rye", "Rye"],
    "y": ["yes", "yes", "no", "no", "yes"],
}


def test_markup_in_any_text_is_shown_and_not_run(tmp_path):
    quoted = json.dumps(MARKUP)
    model = from_text(f"""dlc 1
        input {quoted}: category
        target {json.dumps(MARKUP + "!")}: "b", {quoted}
        # {MARKUP}
        if {quoted} = {quoted} then {quoted}
        else "b" """)
    data = {MARKUP: [MARKUP, "a"], MARKUP + "!": [MARKUP, "<img src=y>"]}
    script = """({ document, Event }) => {
      document.querySelector("form")?.dispatchEvent(new Event("input"));
      return ["img", "script", "h1", ".comment", ".clause", "output"].map(
        (selector) => [...document.querySelectorAll(selector)].map((n) => n.textContent));
    }"""
    pages = [(model.report(data, title=MARKUP), None), (model._repr_html_(), None)]
    report, notebook = visit(tmp_path, script, pages)
    shown = [[f" {MARKUP}"], [f"{quoted} = {quoted}"]]
    assert (report[0], len(report[1])) == ([], 2)
    assert report[2:] == [[MARKUP], *shown, ['Rule 2: "b", probability 100.0%']]
    assert notebook == [[], [], [], *shown, []]


def test_the_page_holds_no_cell_and_fetches_nothing():
    page = TOWNS.report(ROWS)
    assert not re.search(r"Secretville|Rye|3\.14159", page)
    assert not re.search(r"https?:|\bsrc=|\bhref=|url\(|@import", page)


def test_figures_on_the_training_rows_are_called_so():
    fewer = {name: column[1:] for name, column in ROWS.items()}
    assert "these same rows" in TOWNS.report(ROWS)
    assert "these same rows" not in TOWNS.report(fewer)


def test_the_plotted_points():
    tallies = [np.array([[0.0, 2], [2, 1]])]
    (line,) = plots.precision_recall(TOWNS.file, tallies, [1])
    assert line.corners == [(2 / 3, 1), (1, 3 / 5)]
    for recall, precision in line.points:
        found = 3 * recall
        assert precision == pytest.approx(found / (found + 2 * max(found - 2, 0)))
    dots = plots.calibration(records(TOWNS.file, tallies))
    points = np.array([(dot.stated, dot.observed) for dot in dots])
    assert points == pytest.approx(np.array([(3 / 5, 2 / 3), (3 / 4, 1)]))


@pytest.mark.parametrize("seed", range(12))
def test_any_list_has_a_page_with_finite_figures(seed):
    random = Random(seed)
    file = random_file(random, random.choice((0, 5)), topics=seed % 2 * 3)
    shapes = [(len(target.rules), len(target.labels)) for target in file.targets]
    tallies = [np.random.default_rng(seed).integers(0, 2, s) * 1.5 for s in shapes]
    tallies[0][0, 0] += 1
    page = render_page(file, "title", (tallies, evaluate([(file, tallies)])))
    assert page.count('<tr class="rule"') == sum(rules for rules, _ in shapes)
    assert not re.search(r"\b(nan|inf|None)\b", page.partition("<script")[0])


def test_many_labels_get_a_list_of_confusions():
    labels = ", ".join(map(str, range(300)))
    model = from_text(f"dlc 1\ninput x: number\ntarget y: {labels}\nelse 7")
    page = model.report({"x": [0] * 302, "y": [*range(300), 9, 9]})
    first_row = '<tbody>\n<tr><td>9</td><td>7</td><td class="figure">3</td>'
    assert first_row in page.partition("Commonest confusions")[2]


def test_a_long_list_prints_on_several_pages(tmp_path):
    page, printed = tmp_path / "report.html", tmp_path / "report.pdf"
    page.write_text(Model(random_file(Random(0), 60)).report(), encoding="utf-8")
    chromium(tmp_path, f"--print-to-pdf={printed}", page.as_uri())
    assert 2 <= len(re.findall(rb"/Type /Page\b", printed.read_bytes())) <= 6
