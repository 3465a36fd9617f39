"""Parquet: one file, or a folder of parts as Spark writes it, read in batches."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet

from dlc import progress
from dlc.errors import DlcError
from dlc.tables.options import ReadOptions
from dlc.tables.origin import BATCH_CELLS, Batch, Source


@contextmanager
def _reading(name: str) -> Iterator[None]:
    try:
        yield
    except (pa.ArrowException, OSError) as error:
        raise DlcError(
            f"{name}: cannot read this as Parquet ({error}); export it again"
        ) from error


def _parts(path: Path) -> list[Path]:
    if not path.is_dir():
        return [path]
    parts = sorted(path.glob("[!._]*.parquet"))
    if not parts or any(path.glob("[!._]*/*.parquet")):
        raise DlcError(
            f"{path}: this is a folder; name a file, or a folder that holds only the "
            "Parquet parts of one table"
        )
    return parts


def open_parquet(name: str, path: Path, options: ReadOptions) -> Source:
    parts = _parts(path)
    with _reading(name):
        footers = [pyarrow.parquet.read_metadata(part) for part in parts]
        headers = [footer.schema.to_arrow_schema().names for footer in footers]
    if any(set(header) != set(headers[0]) for header in headers):
        raise DlcError(f"{name}: its files have different columns; name one of them")
    total = sum(footer.num_rows for footer in footers)

    def read(names: Sequence[str]) -> Iterator[Batch]:
        stored = dict(zip(source.names, source.header))
        wanted = [stored[name] for name in names] or headers[0][:1]
        size, done = min(65_536, max(256, BATCH_CELLS // len(wanted))), 0
        for part in parts:
            with (
                _reading(name),
                pyarrow.parquet.ParquetFile(
                    part, buffer_size=1 << 16, pre_buffer=False
                ) as file,
            ):
                for batch in file.iter_batches(size, columns=wanted):
                    numbers = range(done + 1, done + batch.num_rows + 1)
                    yield Batch({n: batch[stored[n]] for n in names}, numbers)
                    done += batch.num_rows
                    progress.advance("reading", done, total)

    # pandas stores a frame's unnamed index as a column, and stores it last.
    header = tuple(n for n in headers[0] if not n.startswith("__index_level_"))
    source = Source(name, header, read, options)
    return source
