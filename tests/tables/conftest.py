import csv

import pytest


@pytest.fixture
def saved(tmp_path):
    """Writes text or bytes to a scratch file, exactly as given."""

    def save(content, name="table.csv"):
        path = tmp_path / name
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return save


@pytest.fixture
def column_file(tmp_path):
    """Writes cells as the column x, beside a label that alternates."""

    def save(cells, name="x", delimiter=","):
        path = tmp_path / "column.csv"
        with path.open("w", newline="", encoding="utf-8") as file:
            rows = [[cell, "ab"[n % 2]] for n, cell in enumerate(cells)]
            csv.writer(file, delimiter=delimiter).writerows([[name, "y"], *rows])
        return path

    return save
