"""Reads and writes files, with errors that a user can act on."""

import os
import secrets
import shutil
import tempfile
from collections.abc import Iterable
from pathlib import Path

from tsp_core.errors import InputError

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


def check_target(path: FilePath, sources: Iterable[FilePath | None] = ()) -> None:
    """Refuse at once a target that cannot be written, or that is one of the inputs."""
    target = Path(os.path.realpath(path))
    try:
        if not target.parent.is_dir():
            raise InputError(f"Cannot write {path}: its folder does not exist.")
        for source in (Path(os.path.realpath(each)) for each in sources if each):
            if source == target or (
                source.exists() and target.exists() and target.samefile(source)
            ):
                raise InputError(f"{path} is the input file. Choose another name for the output.")
        if target.exists():
            target.open("ab").close()  # renaming would get past a read-only mark
        tempfile.TemporaryFile(dir=target.parent).close()
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error.strerror}.") from error


def write_whole(
    path: FilePath, content: str | bytes, sources: Iterable[FilePath | None] = ()
) -> None:
    """Write through a temporary file, so that a failure leaves the old file as it was."""
    check_target(path, sources)
    target = Path(os.path.realpath(path))  # follow a symbolic link instead of replacing it
    temporary = target.with_name(f".{secrets.token_hex(6)}.part")
    try:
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
