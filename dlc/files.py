"""Writing a file whole or not at all, and never over an input."""

import os
import shutil
import tempfile
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from io import BytesIO
from pathlib import Path
from typing import IO

from dlc.errors import DlcError

PathLike = str | os.PathLike[str]


def check_output(path: PathLike, inputs: Iterable[PathLike | None] = ()) -> None:
    """Refuse an output that cannot or must not be written, before the work starts."""
    output = Path(path)
    if output.is_dir():
        raise DlcError(f"{output}: this is a folder; name a file to write")
    if not output.parent.is_dir():
        raise DlcError(f"{output}: there is no folder {output.parent}; create it first")
    for source in filter(None, inputs):
        if output.is_file() and os.path.exists(source) and output.samefile(source):
            raise DlcError(f"{output}: this file is an input; choose another output")


@contextmanager
def replacing(path: PathLike) -> Iterator[Path]:
    """Yield a scratch path that takes the place of `path` if the block succeeds."""
    check_output(path)
    if os.path.exists(path) and not os.path.isfile(path):
        yield Path(path)  # a device or a pipe is written to, never replaced
        return
    output = Path(path).resolve()
    scratch = output.with_name(f".{os.urandom(6).hex()}.part")
    try:
        scratch.touch()
        if output.exists():
            shutil.copymode(output, scratch)
        yield scratch
        with scratch.open("rb+") as written:
            os.fsync(written.fileno())
        scratch.replace(output)
    except BrokenPipeError:
        raise
    except OSError as error:
        raise DlcError(
            f"{path}: cannot write: {error.strerror}; nothing was changed"
        ) from error
    finally:
        if scratch.exists():
            scratch.unlink()


@contextmanager
def scratch_folder(contents: Mapping[str, bytes | IO[bytes]]) -> Iterator[Path]:
    """A private folder that holds these files, and is removed afterwards."""
    with tempfile.TemporaryDirectory(prefix="dlc-") as folder:
        try:
            for name, content in contents.items():
                source = BytesIO(content) if isinstance(content, bytes) else content
                with Path(folder, name).open("wb") as file:
                    shutil.copyfileobj(source, file)
        except OSError as error:
            raise DlcError(
                f"{tempfile.gettempdir()}: cannot write a scratch file: {error.strerror}; "
                "free some space there, or name another folder in TMPDIR"
            ) from error
        yield Path(folder)


def write_text(path: PathLike, text: str) -> None:
    with replacing(path) as scratch:
        scratch.write_bytes(text.encode())
