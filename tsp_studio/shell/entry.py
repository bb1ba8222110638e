"""An entry tells the window about a workspace that it has not built yet."""

from typing import NamedTuple


class Entry(NamedTuple):
    title: str
    kinds: tuple[str, ...]  # of the problems that it shows
    home: str  # its class, as "module:Class"
    tip: str
