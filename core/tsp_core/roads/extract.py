"""Recognises an OpenStreetMap extract, and streams its objects with progress."""

import contextlib
import re
import subprocess
import sys
import zlib
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor, wait
from dataclasses import dataclass
from pathlib import Path

from tsp_core.errors import InputError
from tsp_core.tables.files import FilePath

MAX_EXTRACT_BYTES = 2_000_000_000
CREDIT = "© OpenStreetMap contributors"
# This is told what is being done and how much of it is done. It may raise to cancel the work.
Progress = Callable[[str, float], None]
_HEAD_BYTES = 1 << 20
_CHUNK_BYTES = 1 << 22
_XML = re.compile(rb"(?:\xef\xbb\xbf)?(?><\?xml.*?\?>|<!--.*?-->|\s)*<osm[\s>]", re.DOTALL)


def no_progress(what: str, share: float) -> None:
    """Ignore the progress."""


def extract_format(head: bytes, name: str = "") -> str | None:
    """Return osmium's name for the format of a file, or None if the file is no extract."""
    if head[6:15] == b"OSMHeader":
        return "pbf"
    for ending, signature in (("osm.gz", b"\x1f\x8b"), ("osm.bz2", b"BZh")):
        if name.lower().endswith(ending) and head.startswith(signature):
            return ending
    return "osm" if _XML.match(head[:5000]) else None


def is_extract(path: Path) -> bool:
    with contextlib.suppress(OSError, ValueError):
        if path.is_file():  # reading from a pipe would use up its data
            with path.open("rb") as file:
                return extract_format(file.read(5000), path.name) is not None
    return False


@dataclass(frozen=True)
class Extract:
    path: Path
    stamp: str  # the same for a copy of the file, and different for another edition

    @staticmethod
    def at(path: FilePath) -> "Extract":
        path = Path(path).absolute()
        try:
            size = path.stat().st_size
            with path.open("rb") as file:
                head = file.read(_HEAD_BYTES)
        except OSError as error:
            raise InputError(f"Cannot read {path}: {error.strerror}.") from error
        if extract_format(head, path.name) is None:
            raise InputError(f"{path.name} is not a street map. Use a .osm.pbf or .osm file.")
        if size > MAX_EXTRACT_BYTES:
            raise InputError(
                f"{path.name} is larger than the limit of {MAX_EXTRACT_BYTES // 10**9} GB for a"
                " street map. Use the extract of a smaller region."
            )
        return Extract(path, f"{size}-{zlib.crc32(head):08x}")

    def found_in(self, *folders: Path) -> "Extract | None":
        """Find this very extract where it was, or else under its name in other folders."""
        name = re.split(r"[\\/]", str(self.path))[-1]  # a project may come from another system
        for path in (self.path, *(folder / name for folder in folders)):
            is_remote = str(path).startswith(("//", "\\\\"))  # a project must not make us connect
            if not is_remote and is_extract(path) and Extract.at(path).stamp == self.stamp:
                return Extract(path, self.stamp)
        return None

    def lines(self, purpose: str, progress: Progress) -> Iterator[list[str]]:
        """Yield batches of the objects that `sifting` picks for a purpose, each a line of OPL."""
        with self.path.open("rb", buffering=0) as file:
            file_format, size = extract_format(file.read(5000), self.path.name), file.seek(0, 2)
            command = [sys.executable, "-P", "-m", "tsp_core.roads.sifting", str(file_format)]
            pipe = subprocess.PIPE
            child = subprocess.Popen([*command, purpose], stdin=file, stdout=pipe, stderr=pipe)
            assert child.stdout is not None and child.stderr is not None
            passes, done, before = 2 if file_format == "pbf" else 3, -1, size

            def report() -> None:
                nonlocal done, before
                at = file.tell()  # the child shares this position, and rewinds it for each pass
                done, before = done + (at < before), at
                progress(f"Reading {self.path.name}", min(max(done + at / size, 0) / passes, 1))

            with child, ThreadPoolExecutor(1, "tsp-extract") as thread:
                try:
                    coming = thread.submit(child.stdout.readlines, _CHUNK_BYTES)
                    while True:
                        report()
                        if wait([coming], 0.05).done:
                            if not (batch := coming.result()):
                                break
                            coming = thread.submit(child.stdout.readlines, _CHUNK_BYTES)
                            yield b"".join(batch).decode(errors="replace").split("\n")[:-1]
                    complaint = child.stderr.read().decode(errors="replace").strip()
                    if child.wait():
                        cause = complaint.rpartition("\n")[2][:150] or "it needs more memory"
                        raise InputError(f"{self.path.name} cannot be read: {cause}.")
                finally:
                    child.kill()
