"""Tells versions of the engine apart more finely than the version number does."""

import functools
import hashlib

import numba
import numpy as np

from tsp_core.jit.cache import PACKAGE_FOLDER


@functools.cache
def source_version() -> str:
    """Return a hash of the engine's code, which is the same on every operating system."""
    paths = sorted(PACKAGE_FOLDER.rglob("*.py"), key=lambda path: path.parts)
    sources = b"".join(path.read_bytes().replace(b"\r\n", b"\n") for path in paths)
    return hashlib.sha256(sources).hexdigest()[:16]


@functools.cache
def engine_version() -> str:
    """Return a hash that differs between any two installations that might run differently."""
    parts = f"{source_version()} {np.__version__} {numba.__version__}"
    return hashlib.sha256(parts.encode()).hexdigest()[:16]
