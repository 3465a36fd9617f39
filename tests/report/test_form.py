"""The report's form lights up the interpreter's rule, in a real browser."""

from random import Random

import pytest

from dlc.differential.samples import random_rows
from dlc.report.page import render_page
from dlc.rules.interpreter import rule_numbers
from dlc.rules.parser import parse
from tests.browser import visit
from tests.random_lists import random_file

# Types each row in, and reads which rules light up. A cell that its field cannot hold
# (a line break in a one-line field) goes straight to the evaluator.
TYPE_ROWS = """(page, rows) => rows.map((cells) => {
  const fields = [...page.document.querySelectorAll(".field")];
  fields.forEach((field, i) => { field.value = cells[i]; });
  if (fields.some((field, i) => field.value !== cells[i])) {
    const rules = JSON.parse(page.document.getElementById("rules").textContent);
    return page.evaluator(rules)(cells).decisions.map(({ fired }) => fired + 1);
  }
  page.document.querySelector("form").dispatchEvent(new page.Event("input"));
  const lit = page.document.querySelectorAll(".fired td:first-child");
  return [...lit].map((cell) => Number(cell.textContent));
})"""

MUTATIONS = [
    ("value < test", "value <= test"),
    ("value <= test", "value < test"),
    ("value > test", "value >= test"),
    ("value >= test", "value > test"),
    ("if (value === null) return false;", ""),
    (">= test.times", "> 0"),
    ("folds.get(c) ?? c", "c"),
    ("input.loose ? fold(trimmed)", "input.loose ? trimmed"),
    ("found.startsWith", "found.includes"),
    ("input.gapNumbers.map(Number)", "[]"),
    ("!clause.some", "!clause.every"),
]


def typed(cell):
    if cell is None or cell != cell:
        return ""
    if isinstance(cell, str):
        return cell
    return repr(cell).lower().replace("inf", "1e999")


@pytest.fixture(scope="module")
def cases():
    """Pages, each with rows to type and the interpreter's rules for them."""
    random, made = Random(0), []
    for index in range(32):
        file = random_file(
            random, random.choice((0, 3, 8, 20)), 3, topics=index % 4 // 3 * 3
        )
        rows = random_rows(file, random, 100)
        cells = [[typed(row[i.name]) for i in file.used_inputs] for row in rows]
        expected = [list(rule_numbers(file, row)) for row in rows]
        made.append((render_page(file, "title"), cells, expected))
    return made


def test_the_form_agrees_with_the_interpreter(cases, tmp_path):
    found = visit(tmp_path, TYPE_ROWS, [(page, cells) for page, cells, _ in cases])
    assert found == [expected for _, _, expected in cases]


def test_the_comparison_catches_a_wrong_evaluator(cases, tmp_path):
    script = """(page, [mutations, cases]) => mutations.map(([right, wrong]) => {
      const evaluator = eval(`(${page.evaluator.toString().replace(right, wrong)})`);
      return cases.some(([rules, rows, expected]) => {
        const evaluate = evaluator(JSON.parse(rules));
        const fired = rows.map((r) => evaluate(r).decisions.map((d) => d.fired + 1));
        return JSON.stringify(fired) !== JSON.stringify(expected);
      });
    })"""
    lists = [
        (page.partition('id="rules">')[2].partition("</script>")[0], cells, expected)
        for page, cells, expected in cases
    ]
    mutations = [("", ""), *MUTATIONS]
    (caught,) = visit(tmp_path, script, [(cases[0][0], (mutations, lists))])
    assert [m for m, differs in zip(mutations, caught) if not differs] == [("", "")]


def test_the_form_shows_the_answer_the_failed_clause_and_a_bad_number(tmp_path):
    file = parse("""dlc 1
        input age: number
        input __proto__: category
        target y: "no", "yes"
        if age > 1 and __proto__ = "constructor" then "no"
        if age > 5 then "yes" [1, 7]
        else abstain""")
    script = """(page, ages) => ages.map((age) => {
      const all = (selector) => [...page.document.querySelectorAll(selector)];
      all(".field")[0].value = age;
      all(".field")[0].dispatchEvent(new page.Event("input", { bubbles: true }));
      return [...all("output"), ...all(".failed")].map((node) => node.textContent);
    })"""
    ages = ["6", "", "0x10", "1,5"]
    assert visit(tmp_path, script, [(render_page(file, "y"), ages)])[0] == [
        ['Rule 2: "yes", probability 80.0%', '__proto__ = "constructor"'],
        ["Rule 3: abstain", "age > 1", "age > 5"],
        ["Write numbers plainly, as in 1250.5"],
        ["Write numbers plainly, as in 1250.5"],
    ]
