"""A stored file's bytes and text, whether it is plain, compressed or a pipe."""

import bz2
import gzip
import io
import lzma
import os
import re
import sys
import zlib
from collections.abc import Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager, nullcontext
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any

from dlc.errors import DlcError
from dlc.files import scratch_folder

COMPRESSIONS: dict[str, Any] = {".gz": gzip, ".bz2": bz2, ".xz": lzma}
_SIGNATURES: dict[bytes, Any] = {
    b"\x1f\x8b": gzip,
    b"BZh[1-9](1AY|\x17rE)": bz2,  # a first block, or the end of an empty file
    b"\xfd7zXZ": lzma,
}


def format_suffix(path: str | Path) -> str:
    """The suffix that names the format: ".csv" for "A.CSV.gz"."""
    name = Path(str(path).lower())
    return Path(name.stem).suffix if name.suffix in COMPRESSIONS else name.suffix


@dataclass(frozen=True)
class Stored:
    name: str  # for messages
    path: Path  # a regular file
    encoding: str

    @contextmanager
    def bytes(self) -> Iterator[IO[Any]]:
        with ExitStack() as stack:
            stream: Any = stack.enter_context(self.path.open("rb"))
            start = stream.peek(8)
            for signature, codec in _SIGNATURES.items():
                if re.match(signature, start):
                    stream = stack.enter_context(codec.open(stream))
            try:
                yield stream
            except (EOFError, OSError, zlib.error, lzma.LZMAError) as error:
                raise DlcError(
                    f"{self.name}: the file is damaged or cut short ({error}); "
                    "copy or export it again"
                ) from error

    @contextmanager
    def text(self) -> Iterator[IO[str]]:
        utf8 = self.encoding.lower() in ("utf-8", "utf8")
        encoding = "utf-8-sig" if utf8 else self.encoding  # skips a byte-order mark
        with self.bytes() as stream:
            try:
                yield io.TextIOWrapper(stream, encoding, newline="")
            except UnicodeError as error:
                raise DlcError(
                    f"{self.name}: this is not {self.encoding} text; name its "
                    "encoding, as in --encoding cp1252 or --encoding utf-16"
                ) from error


@contextmanager
def stored_file(path: str, encoding: str) -> Iterator[Stored]:
    """The file at `path`. A pipe is copied to a scratch file, to be read twice."""
    try:
        io.TextIOWrapper(io.BytesIO(), encoding)
    except LookupError as error:
        raise DlcError(
            f'there is no encoding "{encoding}"; try utf-8, cp1252 or utf-16'
        ) from error
    with _open(path) as stream:
        if path != "-" and os.path.isfile(path):
            yield Stored(path, Path(path), encoding)
            return
        with scratch_folder({"table": stream}) as folder:
            name = "standard input" if path == "-" else path
            yield Stored(name, folder / "table", encoding)


def _open(path: str) -> AbstractContextManager[IO[bytes]]:
    if path == "-":
        if sys.stdin is None or sys.stdin.isatty():
            raise DlcError("nothing is piped to standard input; name a file, not -")
        return nullcontext(sys.stdin.buffer)
    try:
        return open(path, "rb")
    except FileNotFoundError as error:
        raise DlcError(f"{path}: there is no such file; check the path") from error
    except OSError as error:
        raise DlcError(f"{path}: cannot read: {error.strerror}") from error
