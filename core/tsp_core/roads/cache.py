"""Keeps what was worked out from an extract on disk. A cache that fails only costs time."""

import contextlib
import hashlib
import os
import secrets
import zipfile
from collections.abc import Callable
from dataclasses import fields
from pathlib import Path
from typing import Any, TypeVar

import numpy as np

from tsp_core.jit.cache import CACHE_FOLDER, fingerprint
from tsp_core.roads.extract import Extract

T = TypeVar("T")
FOLDER = CACHE_FOLDER / "streets"
_MOST_FILES = 24
_MOST_BYTES = 3_000_000_000
_END = "\0"  # follows each text, and osmium lets none contain it


def cached(record: type[T], extract: Extract, key: object, make: Callable[[], T]) -> T:
    """Load or make a dataclass whose fields are arrays and lists of text."""
    code = [fingerprint(each) for each in sorted(Path(__file__).parent.glob("*.py"))]
    whole = repr((record.__name__, extract.stamp, extract.path.stat().st_mtime_ns, key, code))
    path = FOLDER / f"{hashlib.sha256(whole.encode()).hexdigest()[:24]}.npz"
    damage = OSError, ValueError, KeyError, EOFError, zipfile.BadZipFile
    with contextlib.suppress(*damage), path.open("rb") as file, np.load(file) as stored:
        os.utime(path)
        return record(*(_unpacked(stored[each.name], each.type) for each in fields(record)))  # type: ignore[arg-type]
    made = make()
    with contextlib.suppress(OSError):
        _store(path, {each.name: _packed(getattr(made, each.name)) for each in fields(record)})  # type: ignore[arg-type]
    return made


def _packed(value: Any) -> Any:
    if isinstance(value, list):
        return np.frombuffer(_END.join([*value, ""]).encode(errors="replace"), np.uint8)
    return value


def _unpacked(array: Any, kind: object) -> Any:
    return array.tobytes().decode().split(_END)[:-1] if kind == list[str] else array


def _store(path: Path, arrays: dict[str, Any]) -> None:
    FOLDER.mkdir(parents=True, exist_ok=True)
    part = path.with_name(f"{secrets.token_hex(6)}.npz")
    try:
        np.savez(part, **arrays)
        part.replace(path)
    finally:
        part.unlink(missing_ok=True)
    total = 0
    for rank, each in enumerate(sorted(FOLDER.iterdir(), key=os.path.getmtime, reverse=True)):
        total += each.stat().st_size
        if rank >= _MOST_FILES or (rank > 1 and total > _MOST_BYTES):
            each.unlink()
