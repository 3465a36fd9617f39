"""Three sample tables, and the ordinary ways in which people save one.

A table is a list of rows of text, the header first and the label last. A way takes a
table and gives the file's suffix and its bytes.
"""

import bz2
import csv
import gzip
import io
import json
import lzma
import random
import re
from pathlib import Path

import openpyxl
import pandas as pd

PENGUINS = Path(__file__).parents[2] / "examples" / "penguins.csv"


def penguins():
    rows = csv.reader(PENGUINS.read_text().splitlines())
    return [["" if c == "NA" else c for c in [*row[1:], row[0]]] for row in rows]


def loans():
    """Made up: signed amounts over a thousand, a boolean, accents and gaps."""
    draw = random.Random(1)
    rows = [["town", "amount_usd", "balance", "member", "status"]]
    for n in range(150):
        town = draw.choice(["North Bay", "Zürich", "Miller's End, East"])
        amount, balance = round(draw.uniform(200, 30000), 2), draw.randint(-4000, 4000)
        member = draw.random() < 0.5
        late = balance < -900 or (not member and amount > 15000) or town == "Zürich"
        cells = [town, amount, "" if n % 17 == 5 else balance, str(member).lower()]
        rows.append([*map(str, cells), "late" if late else "paid"])
    return rows


def tickets():
    """Made up: prose with quotes and line breaks, codes, and an integer label."""
    draw = random.Random(2)
    words = [
        "please",
        "refund",
        "my",
        '"order"',
        "today;",
        "it",
        "was",
        "late,",
        "thanks",
        "again",
    ]
    rows = [["message", "zip", "hours", "queue"]]
    for n in range(150):
        message = " ".join(draw.sample(words, 5)) + "\nsent from a phone" * (n % 9 == 0)
        code, hours = draw.choice(["02134", "10001", "00501"]), draw.randint(1, 90) / 4
        queue = 2 if "refund" in message else int(code == "02134" or hours > 18)
        rows.append([message, code, f"{hours:g}", str(queue)])
    return rows


TABLES = {"penguins": penguins(), "loans": loans(), "tickets": tickets()}


def is_number(cell):
    return re.fullmatch(r"-?(0|[1-9]\d*)(\.\d+)?", cell) is not None


def number_columns(rows):
    columns = list(zip(*rows[1:]))[:-1]
    return [n for n, c in enumerate(columns) if all(map(is_number, filter(None, c)))]


def text(rows, **dialect):
    stream = io.StringIO()
    csv.writer(stream, **{"lineterminator": "\n", **dialect}).writerows(rows)
    return stream.getvalue()


def delimited(rows, **dialect):
    return ".csv", text(rows, **dialect).encode()


def numbers(rows, spell):
    wanted = number_columns(rows)
    return [rows[0]] + [
        [spell(c) if c and n in wanted else c for n, c in enumerate(row)]
        for row in rows[1:]
    ]


def grouped(cell, marks):
    whole, point, fraction = cell.partition(".")
    spelled = f"{int(whole):,}{point}{fraction}"
    return spelled.translate(str.maketrans(",.", marks))


def gaps(rows, mark):
    return delimited([[cell or mark for cell in row] for row in rows])


def first_category(rows, spell):
    """Every seventh cell of the first column respelled, unless that column is prose."""
    prose = rows[0][0] == "message"
    return [
        [spell(row[0]), *row[1:]] if n % 7 == 1 and not prose else row
        for n, row in enumerate(rows)
    ]


def padded(rows, *cells):
    return [*cells, *[""] * (len(rows[0]) - len(cells))]


def titled(rows):
    return [padded(rows, "Yearly report"), padded(rows), *rows]


def with_units(rows):
    wanted = number_columns(rows)
    return [rows[0], ["kg" * (n in wanted) for n in range(len(rows[0]))], *rows[1:]]


def with_totals(rows, word="Total"):
    totals = padded(rows, word)
    for n in number_columns(rows):
        totals[n] = f"{sum(float(row[n] or 0) for row in rows[1:]):.2f}"
    return [*rows, totals]


def typed(rows):
    wanted = [*number_columns(rows), len(rows[0]) - 1]

    def value(n, cell):
        parsed = cell in ("true", "false") or n in wanted and is_number(cell)
        return json.loads(cell) if parsed else cell or None

    return [[value(n, cell) for n, cell in enumerate(row)] for row in rows[1:]]


def records(rows):
    return [dict(zip(rows[0], row)) for row in typed(rows)]


def workbook(rows, notes=False):
    book, stream = openpyxl.Workbook(), io.BytesIO()
    for row in rows:
        book.active.append([cell if cell != "" else None for cell in row])
    if notes:
        book.create_sheet("Read me", 0).append(["Exported last week"])
    book.save(stream)
    return ".xlsx", stream.getvalue()


def arff(rows):
    wanted, lines = number_columns(rows), ["% a comment", "@relation sample"]
    for n, name in enumerate(rows[0]):
        lines.append(f"@attribute '{name}' {'numeric' if n in wanted else 'string'}")
    body = [",".join(repr(c) if c else "?" for c in row) for row in rows[1:]]
    return ".arff", "\n".join([*lines, "@data", *body]).encode()


def mixed_ends(rows):
    halves = text(rows[:40], lineterminator="\r\n"), text(rows[40:])
    return ".csv", "".join(halves).encode()


def spaced(rows):
    quoted = [[text([[cell]])[:-1] if cell else "" for cell in row] for row in rows]
    return ".csv", "".join(", ".join(row) + "\n" for row in quoted).encode()


def json_lines(objects):
    return ".jsonl", "".join(json.dumps(row) + "\n" for row in objects).encode()


WAYS = {
    "semicolons": lambda t: delimited(t, delimiter=";"),
    "tabs": lambda t: delimited(t, delimiter="\t"),
    "pipes": lambda t: delimited(t, delimiter="|"),
    "a sep= line": lambda t: (".csv", f"sep=;\n{text(t, delimiter=';')}".encode()),
    "all quoted": lambda t: delimited(t, quoting=csv.QUOTE_ALL),
    "a space after each comma": spaced,
    "a trailing comma": lambda t: delimited([[*row, ""] for row in t]),
    "a byte-order mark": lambda t: (".csv", text(t).encode("utf-8-sig")),
    "CRLF": lambda t: delimited(t, lineterminator="\r\n"),
    "CR": lambda t: delimited(t, lineterminator="\r", quoting=csv.QUOTE_ALL),
    "mixed line ends": mixed_ends,
    "no last line end": lambda t: (".csv", text(t)[:-1].encode()),
    "blank rows": lambda t: delimited([[], *t[:9], [], ["  "], *t[9:], [], []]),
    "rows of bare commas": lambda t: delimited([*t, padded(t), padded(t)]),
    "a title": lambda t: delimited(titled(t)),
    "comment lines": lambda t: delimited([["# exported today"], ["# by", " me"], *t]),
    "a two-row header": lambda t: delimited([padded(t, "Details", "Values"), *t]),
    "a units row": lambda t: delimited(with_units(t)),
    "a totals row": lambda t: delimited(with_totals(t)),
    "a totals row with no word": lambda t: delimited(with_totals(t, "")),
    "a padded header": lambda t: delimited([[f" {c} " for c in t[0]], *t[1:]]),
    "a header in capitals": lambda t: delimited([[c.upper() for c in t[0]], *t[1:]]),
    "an index column": lambda t: delimited([[n or "", *r] for n, r in enumerate(t)]),
    "padded numbers": lambda t: delimited(numbers(t, lambda c: c.rjust(9))),
    "padded categories": lambda t: delimited(first_category(t, " {} ".format)),
    "categories in capitals": lambda t: delimited(first_category(t, str.upper)),
    "NA": lambda t: gaps(t, "NA"),
    "?": lambda t: gaps(t, "?"),
    "#N/A": lambda t: gaps(t, "#N/A"),
    "NULL": lambda t: gaps(t, "NULL"),
    "exponents": lambda t: delimited(numbers(t, lambda c: f"{float(c):.8E}")),
    "12.0": lambda t: delimited(numbers(t, lambda c: str(float(c)))),
    "decimal commas": lambda t: delimited(
        numbers(t, lambda c: c.replace(".", ",")), delimiter=";"
    ),
    "1,234.5": lambda t: delimited(numbers(t, lambda c: grouped(c, ",."))),
    "1.234,5": lambda t: delimited(
        numbers(t, lambda c: grouped(c, ".,")), delimiter=";"
    ),
    "1 234,5": lambda t: delimited(
        numbers(t, lambda c: grouped(c, "\xa0,")), delimiter="\t"
    ),
    "(12) for -12": lambda t: delimited(
        numbers(t, lambda c: re.sub("-(.*)", r"(\1)", c))
    ),
    "a currency sign": lambda t: delimited(numbers(t, "${}".format)),
    "gzip": lambda t: (".csv.gz", gzip.compress(text(t).encode())),
    "bzip2": lambda t: (".csv.bz2", bz2.compress(text(t).encode(), 1)),
    "xz": lambda t: (".csv.xz", lzma.compress(text(t).encode())),
    "xlsx": lambda t: workbook([t[0], *typed(t)]),
    "xlsx, all text": workbook,
    "xlsx with a title and totals": lambda t: workbook(titled(with_totals(t))),
    "xlsx after a sheet of notes": lambda t: workbook([t[0], *typed(t)], notes=True),
    "JSON Lines": lambda t: json_lines(records(t)),
    "JSON Lines without nulls": lambda t: json_lines(
        {key: v for key, v in row.items() if v is not None} for row in records(t)
    ),
    "a JSON array": lambda t: (".json", json.dumps(records(t), indent=1).encode()),
    "ARFF": arff,
    "Parquet": lambda t: (".parquet", pd.DataFrame(records(t)).to_parquet()),
}
