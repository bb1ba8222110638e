"""Tells versions of the engine apart more finely than the version number does."""

import functools
import hashlib

import numba
import numpy as np

from tsp_core.kernel_cache import PACKAGE_FOLDER


@functools.cache
def engine_version() -> str:
    """Differs between any two versions of the engine that might run differently."""
    sources = b"".join(path.read_bytes() for path in sorted(PACKAGE_FOLDER.rglob("*.py")))
    libraries = f"{np.__version__} {numba.__version__}".encode()
    return hashlib.sha256(sources + libraries).hexdigest()[:16]
