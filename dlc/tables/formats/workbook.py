"""Excel and OpenDocument workbooks. A sheet is read whole, as its format requires."""

from collections.abc import Iterator, Sequence
from typing import Any

from python_calamine import CalamineError, CalamineWorkbook, MergedCellsNotSupported

from dlc import progress
from dlc.errors import DlcError, suggestion
from dlc.rules.values import as_text
from dlc.tables.formats.layout import HEAD_ROWS, Row, find_layout, is_totals
from dlc.tables.formats.records import record_batches, texts_of
from dlc.tables.formats.streams import Stored
from dlc.tables.notation import evident_decimal
from dlc.tables.options import ReadOptions
from dlc.tables.origin import Batch, Source

MAX_CELLS = 50_000_000


def _sheet(book: CalamineWorkbook, name: str) -> Any:
    try:
        return book.get_sheet_by_name(name, load_merged_cells=True)
    except MergedCellsNotSupported:
        return book.get_sheet_by_name(name, load_merged_cells=False)


def _unmerged(sheet: Any) -> list[list[Any]]:
    """The rows, with a cell that is merged down one column repeated in each of them."""
    rows, (top, left) = sheet.to_python(), sheet.start or (0, 0)
    for (first, column), (last, right) in sheet.merged_cell_ranges or ():
        if column == right and first >= top and 0 <= column - left < sheet.width:
            for row in rows[first - top + 1 : last - top + 1]:
                row[column - left] = rows[first - top][column - left]
    return rows


def _choose_sheet(book: CalamineWorkbook, wanted: str | None, name: str) -> Any:
    """The sheet that is asked for, or else the only visible one that holds a table."""
    if wanted is not None:
        if wanted not in book.sheet_names:
            hint = suggestion(wanted, book.sheet_names)
            raise DlcError(f'{name}: there is no sheet "{wanted}"{hint}')
        return _sheet(book, wanted)
    sheets = [
        _sheet(book, about.name)
        for about in book.sheets_metadata
        if str(about.visible).endswith(".Visible")
        and str(about.typ).endswith(".WorkSheet")
    ]
    filled = [sheet for sheet in sheets if sheet.height]
    tables = [s for s in filled if s.width > 1 and s.height > 1] or filled
    if not tables:
        raise DlcError(f"{name}: the workbook is empty; it needs a header and rows")
    if len(tables) > 1:
        listed = ", ".join(f'"{sheet.name}"' for sheet in tables[:8])
        raise DlcError(
            f"{name}: several sheets hold a table ({listed}); choose one with --sheet"
        )
    if len(filled) > 1:
        progress.note(f'{name}: reading the sheet "{tables[0].name}"')
    return tables[0]


def _load(stored: Stored, wanted: str | None) -> list[tuple[int, list[Any]]]:
    """The sheet's rows that are not empty, with the numbers that Excel shows."""
    try:
        with stored.bytes() as stream:
            book = CalamineWorkbook.from_filelike(stream)
        sheet = _choose_sheet(book, wanted, stored.name)
        if sheet.height * sheet.width > MAX_CELLS:
            raise DlcError(
                f"{stored.name}: the sheet spans over {MAX_CELLS:,} cells; clear any "
                "stray cell far from the table, or save it as CSV"
            )
        rows = _unmerged(sheet)
    except CalamineError as error:
        raise DlcError(
            f"{stored.name}: cannot read this as a workbook ({error}); if it is an "
            "archive, unpack it, and otherwise save it again as .xlsx or CSV"
        ) from error
    first = sheet.start[0] + 1 if rows else 1
    return [
        (number, [None if value == "" else value for value in values])
        for number, values in enumerate(rows, first)
        if any(not isinstance(value, str) or value.strip() for value in values)
    ]


class _AsText(Sequence[Row]):
    """Records as rows of text, each converted only if it is looked at."""

    def __init__(self, records: list[tuple[int, list[Any]]]) -> None:
        self.records = records

    def __len__(self) -> int:
        return len(self.records)

    def __getitem__(self, index: Any) -> Any:
        if isinstance(index, slice):
            return _AsText(self.records[index])
        number, values = self.records[index]
        return Row(number, [*map(as_text, values)])


def open_workbook(stored: Stored, options: ReadOptions) -> Source:
    records = _load(stored, options.sheet)
    head = list(_AsText(records[: HEAD_ROWS + (options.header or 0)]))
    layout = find_layout(head, options.header, stored.name)
    records = [record for record in records if record[0] >= layout.first]
    skipped = list(layout.skipped)
    while (rows := _AsText(records)) and is_totals(rows[-1], rows[:-1], complete=True):
        skipped.append((records.pop()[0], "a row of totals"))

    def read(names: Sequence[str]) -> Iterator[Batch]:
        return record_batches(source, records, names)

    source = Source(
        stored.name,
        layout.header,
        read,
        options,
        untyped=True,
        regional=True,
        positional=options.header == 0,
        decimal=evident_decimal(texts_of(v) for _, v in records[:HEAD_ROWS]),
    )
    for number, what in skipped:
        source.leave_out(number, what)
    return source
