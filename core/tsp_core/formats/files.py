"""Bytes from and to the disk, with errors that a user can act on."""

import os
import secrets
import shutil
from pathlib import Path

import chardet

from tsp_core.errors import InputError, quoted

MAX_FILE_BYTES = 300_000_000
FilePath = str | os.PathLike[str]


def read_bytes(path: FilePath) -> bytes:
    try:
        with Path(path).open("rb") as file:
            size = os.fstat(file.fileno()).st_size  # 0 for a pipe
            data = b"" if size > MAX_FILE_BYTES else file.read(size or MAX_FILE_BYTES + 1)
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from error
    if max(size, len(data)) > MAX_FILE_BYTES:
        raise InputError(f"{path} is larger than the limit of {MAX_FILE_BYTES // 10**6} MB.")
    return data


def decode(data: bytes, encoding: str | None = None) -> str:
    """Text with "\\n" for every kind of line end."""
    encoding = encoding or chardet.detect(data, max_bytes=len(data) + 1)["encoding"]
    if encoding is None:
        raise InputError("This is not a text file. If it is, name its encoding.")
    try:
        text = data.decode(encoding)
    except LookupError as error:
        raise InputError(f"There is no text encoding called {quoted(encoding)}.") from error
    except UnicodeError as error:
        raise InputError(f"The text is not in {encoding}. Name its encoding.") from error
    return text.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n")


def check_target(path: FilePath, source: FilePath | None = None) -> None:
    """Refuse at once what `write_whole` would refuse after a long search, and losing the input."""
    if not Path(path).absolute().parent.is_dir():
        raise InputError(f"Cannot write {path}: its folder does not exist.")
    if source is not None and Path(path).exists() and Path(path).samefile(source):
        raise InputError(f"{path} is the input file. Choose another name for the output.")


def write_whole(path: FilePath, content: str | bytes) -> None:
    """Write through a temporary file, so that a failure leaves the old file as it was."""
    target = Path(os.path.realpath(path))  # through a link, not over it
    temporary = target.with_name(f".{secrets.token_hex(6)}.part")
    try:
        if target.exists():
            target.open("ab").close()  # renaming would get past a read-only mark
        with temporary.open("xb") as file:
            if target.exists():
                shutil.copymode(target, temporary)
            file.write(content.encode() if isinstance(content, str) else content)
            file.flush()
            os.fsync(file.fileno())
        temporary.replace(target)
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error.strerror}.") from error
    finally:
        if os.path.lexists(temporary):
            temporary.unlink()
