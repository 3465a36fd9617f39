"""The column's own type, collation and gaps must not change an answer."""

import pytest

from dlc.databases.connection import DatabaseError
from tests.sql.engines import DATABASES, on, rule_file

DOUBLE = {"postgres": "float8"}
TEXT = {"spark": "STRING"}


def double(engine):
    return DOUBLE.get(engine.dialect, "DOUBLE")


def text(engine):
    return TEXT.get(engine.dialect, "TEXT")


@on()
def test_null_and_nan_pass_no_test_and_zero_is_a_number(engine):
    nan = "NULL" if engine.dialect in ("sqlite", "mysql") else "'NaN'"
    engine.fill(double(engine), "NULL", nan, "0e0", "-0e0", "6", "-1")
    file = rule_file("x: number", "x > 5", "x < 0", "x <= 5", "x is missing")
    assert engine.fired(file) == [4, 4, 3, 3, 1, 2]


@on("duckdb", "sqlite", "postgres", "spark")
def test_infinities_are_numbers(engine):
    infinities = (
        ("9e999", "-9e999") if engine.dialect == "sqlite" else ("'inf'", "'-inf'")
    )
    engine.fill(double(engine), *infinities, "1.7e308")
    file = rule_file('x: number missing "inf"', "x > 1.7e308", "x < -1.7e308")
    assert engine.fired(file) == [1, 2, 3]


@on("duckdb", "postgres", "mysql", "spark")
def test_a_float4_is_widened_before_it_is_compared(engine):
    engine.fill("REAL" if engine.dialect == "postgres" else "FLOAT", "0.1")
    assert engine.fired(rule_file("x: number", "x > 0.10000001", "x > 0.1")) == [2]


@on()
def test_a_big_integer_is_rounded_to_a_double(engine):
    engine.fill("BIGINT", 2**53 + 1, 2**53 + 2, 1)
    file = rule_file("x: number", f"x > {2**53}", "x > 1.0000000000000002")
    assert engine.fired(file) == [2, 1, 3]


@on()
def test_a_decimal_is_rounded_to_a_double(engine):
    engine.fill("DECIMAL(30, 20)", "0.10000000000000000001", "0.11", "0.09")
    assert engine.fired(rule_file("x: number", "x > 0.1", "x >= 0.1")) == [2, 1, 3]


@on()
def test_numbers_in_a_text_column(engine):
    cells = "10", " 7 ", "1e3", ".5", "+5.", "", " ", "NA", " NA ", "-999.0", "n/a 0"
    engine.fill(text(engine), *(f"'{cell}'" for cell in cells))
    file = rule_file('x: number missing "NA", "-999", "n/a 0"', "x > 5", "x <= 5")
    assert engine.fired(file) == [1, 1, 1, 2, 2, 3, 3, 3, 3, 3, 3]


@on("sqlite")
def test_text_left_in_a_real_column_by_import(engine):
    engine.fill("REAL", "''", "'NA'", "'7'", "'0'")
    file = rule_file('x: number missing "NA"', "x > 5", "x <= 5")
    assert engine.fired(file) == [3, 3, 1, 2]


@on(*DATABASES)
@pytest.mark.parametrize(
    "cell", ["NA", "12abc", "0x10", "1_0", "nan", "inf", "1\n", "."]
)
def test_other_text_in_a_number_is_an_error_even_if_no_rule_reaches_it(engine, cell):
    engine.fill("TEXT", "'1'", f"'{cell}'")
    for query in engine.forms(rule_file("id: number; x: number", "id >= 0", "x > 5")):
        with pytest.raises(DatabaseError, match="input x is not a number"):
            engine.query(query)


@on()
@pytest.mark.parametrize(
    "kind, test, cell", [("boolean", "= true", "1.0"), ("number", "> 1", "1d")]
)
def test_an_error_names_the_input(engine, kind, test, cell):
    engine.fill(text(engine), f"'{cell}'")
    for query in engine.forms(rule_file(f"x: {kind}", f"x {test}")):
        with pytest.raises(DatabaseError, match=f"input x is not a {kind}"):
            engine.query(query)


@on()
@pytest.mark.parametrize("stored", ["BOOLEAN", "INTEGER", "double", "text"])
def test_booleans_in_any_column(engine, stored):
    cells = {"BOOLEAN": ("TRUE", "FALSE"), "text": ("' True '", "'0'")}
    column = {"double": double(engine), "text": text(engine)}.get(stored, stored)
    engine.fill(column, *cells.get(stored, (1, 0)), "NULL")
    file = rule_file("x: boolean", "x = true", "x = false", "x is missing")
    assert engine.fired(file) == [1, 2, 3]


@on(*DATABASES)
def test_a_number_can_mark_a_gap_in_a_boolean(engine):
    engine.fill(double(engine), 1, 0, -1)
    file = rule_file('x: boolean missing "-1"', "x = true", "x is not missing")
    assert engine.fired(file) == [1, 2, 3]


@on()
@pytest.mark.parametrize("stored", ["INTEGER", "DECIMAL(12, 2)", "double"])
def test_a_whole_number_code_is_compared_by_its_digits(engine, stored):
    engine.fill(double(engine) if stored == "double" else stored, 1, 0, 10**8, "NULL")
    file = rule_file(
        "x: category",
        'x in {"01", "1.0", "abc"}',
        'x in {"1", "100000000"}',
        'x != "1"',
    )
    assert engine.fired(file) == [2, 3, 2, 4]


@on("duckdb", "postgres", "spark")
def test_nan_in_a_column_of_codes_is_missing(engine):
    engine.fill(double(engine), "'NaN'", 2)
    assert engine.fired(rule_file("x: category", 'x != "1"')) == [2, 1]


@on(*DATABASES)
def test_a_code_in_text_is_not_a_number(engine):
    engine.fill("TEXT", "'1.0'", "'1'", "''")
    assert engine.fired(rule_file("x: category", 'x = "1"', 'x != "1"')) == [2, 1, 3]


@on()
def test_a_collation_that_ignores_case_accents_or_padding_is_overridden(engine):
    if engine.dialect == "postgres":
        engine.execute(
            "CREATE COLLATION IF NOT EXISTS pg_temp.blind (provider = icu, "
            "locale = 'und-u-ks-level1', deterministic = false)"
        )
    column = {
        "duckdb": "VARCHAR COLLATE NOCASE.NOACCENT",
        "sqlite": "TEXT COLLATE NOCASE",
        "postgres": "text COLLATE pg_temp.blind",
        "mysql": "VARCHAR(9) COLLATE utf8mb4_general_ci",
        "spark": "STRING COLLATE UNICODE_CI_AI",
    }[engine.dialect]
    engine.fill(column, "'cafe'", "'CAFE'", "'café'", "'cafe '", "'😀'", "'😁'")
    exact = rule_file("x: category", 'x in {"cafe", "😀"}')
    assert engine.fired(exact) == [1, 2, 2, 2, 1, 2]
    loose = rule_file("x: category loose", 'x in {"Cafe", "😀"}')
    assert engine.fired(loose) == [1, 1, 2, 1, 1, 2]
    words = rule_file("x: text", '(x has "cafe" or x has "😀")')
    assert engine.fired(words) == [1, 1, 2, 1, 1, 2]


@on("mysql")
def test_a_latin1_column(engine):
    engine.fill("VARCHAR(9) CHARACTER SET latin1", "'café'", "'CAFÉ'", "'cafe'")
    assert engine.fired(rule_file("x: category", 'x in {"café", "猫"}')) == [1, 2, 2]
    assert engine.fired(rule_file("x: text", 'x has "café"')) == [1, 1, 2]


@on("postgres", "mysql")
def test_the_padding_of_a_char_column_is_not_part_of_its_value(engine):
    engine.fill("CHAR(6)", "'ab'", "''")
    file = rule_file("x: category", 'x = "ab "', 'x = "ab"', "x is missing")
    assert engine.fired(file) == [2, 3]


@on("duckdb", "postgres", "mysql")
def test_an_enum_column(engine):
    column = "ENUM ('b', 'a')"
    if engine.dialect == "postgres":
        engine.execute(f"CREATE TYPE pg_temp.letter AS {column}")
        column = "pg_temp.letter"
    engine.fill(column, "'a'", "'b'")
    assert engine.fired(rule_file("x: category", 'x in {"a", "1"}')) == [1, 2]
