"""Keeps compiled kernels on disk. A cache that is damaged or cannot be written only costs time."""

import atexit
import contextlib
import functools
import hashlib
import os
import re
import shutil
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numba
import platformdirs
from numba.core.caching import FunctionCache

PACKAGE_FOLDER = Path(__file__).parents[1]
_OWN_IMPORT = re.compile(r"^from tsp_core\.([\w.]+) import ([\w, ]*)", re.MULTILINE)
_KEPT_SECONDS = 30 * 24 * 3600


def _cache_folder() -> Path:
    folder = Path(os.environ.get("TSP_STUDIO_CACHE") or platformdirs.user_cache_dir("tsp-studio"))
    try:
        folder.mkdir(parents=True, exist_ok=True, mode=0o700)
        tempfile.TemporaryFile(dir=folder).close()
    except OSError:  # as in a read-only home; child processes inherit the temporary folder
        folder = Path(tempfile.mkdtemp(prefix="tsp-studio-"))
        os.environ["TSP_STUDIO_CACHE"] = str(folder)
        atexit.register(shutil.rmtree, folder, ignore_errors=True)
    return folder


CACHE_FOLDER = _cache_folder()


@functools.cache
def fingerprint(source: Path) -> str:
    """Return a hash of a module and of all that it imports from this package.

    numba watches only a kernel's own file, so it would miss an edit to a helper elsewhere.
    """
    text = source.read_bytes()
    digest = hashlib.sha256(text + f"{numba.__version__} {numba.config.BOUNDSCHECK}".encode())  # type: ignore[attr-defined]
    for module, names in _OWN_IMPORT.findall(text.decode()):
        path = PACKAGE_FOLDER.joinpath(*module.split("."))
        for each in [path / name for name in names.split(", ")] if path.is_dir() else [path]:
            if each.with_suffix(".py").exists():
                digest.update(fingerprint(each.with_suffix(".py")).encode())
    return digest.hexdigest()[:16]


def prune() -> None:
    """Remove the kernels of other versions, once they have not been used for a month."""
    for folder in CACHE_FOLDER.glob("[0-9a-f]" * 16):
        with contextlib.suppress(OSError):
            is_ours = any(folder.glob("*/*.nb[ic]")) or any(folder.glob("[0-9a-f]" * 8 + "-*"))
            if is_ours and folder.stat().st_mtime < time.time() - _KEPT_SECONDS:
                shutil.rmtree(folder)


class KernelCache(FunctionCache):
    def __init__(self, function: Callable[..., Any]) -> None:
        config: Any = numba.config
        ours = CACHE_FOLDER / fingerprint(Path(function.__code__.co_filename))
        users_folder, config.CACHE_DIR = config.CACHE_DIR, str(ours)
        try:
            super().__init__(function)
            with contextlib.suppress(OSError):
                os.utime(ours)  # which tells `prune` that it is in use
        finally:
            config.CACHE_DIR = users_folder

    def holds(self, signature: Any, target_context: Any) -> bool:
        with contextlib.suppress(Exception):  # unpickling damaged bytes can raise anything
            key = self._index_key(signature, target_context.codegen())
            return key in self._cache_file._load_index()
        return False

    def load_overload(self, sig: Any, target_context: Any) -> Any:
        with contextlib.suppress(Exception):  # unpickling damaged bytes can raise anything
            # The public method would first import the whole compiler, a third of our start-up.
            loaded = self._load_overload(sig, target_context)
            # Two processes that compile at once may give one file name to different signatures.
            if loaded is None or loaded.signature.args == tuple(sig):
                return loaded
        with contextlib.suppress(OSError):
            self.flush()
        return None

    def save_overload(self, sig: Any, data: Any) -> None:
        with contextlib.suppress(OSError):
            super().save_overload(sig, data)
