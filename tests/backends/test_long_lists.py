"""Long lists and large sets emit, load and compile."""

import pytest

from dlc.backends.options import FORMS
from tests.backends.running import assert_agrees, rules


def ladder(count):
    lines = (f'if x <= {n}.5 and c != "v{n % 7}" then {n % 2}' for n in range(count))
    return rules(["x: number", "c: category"], *lines, "else 0")


@pytest.mark.parametrize("engine", ["python", "cc"])
@pytest.mark.parametrize(
    "count, form",
    [(500, "speed"), (3500, "speed"), (3500, "size"), (10_000, "readable")],
)
def test_thousands_of_rules(count, form, engine):
    rows = [
        {"x": float(x), "c": f"v{x % 5}"}
        for x in (*range(0, count + 1, 250), count - 1)
    ]
    assert_agrees(ladder(count), rows, engine, optimize=form)


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize("engine", ["python", "cc"])
def test_sets_of_thousands_of_values(engine, form):
    def values(step):
        return ", ".join(f'"v{n}"' for n in range(0, 6000, step))

    lines = [f"if c in {{{values(2)}}} then 1", f"if c not in {{{values(3)}}} then 0"]
    file = rules(["c: category"], *lines, "else abstain")
    rows = [{"c": f"v{n}"} for n in (*range(12), *range(5990, 6005))] + [{"c": None}]
    assert_agrees(file, rows, engine, optimize=form)
