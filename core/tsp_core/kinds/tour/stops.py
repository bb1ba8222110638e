"""Holds the places that a route visits, with whatever the user's file said about them."""

import secrets
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from tsp_core.errors import InputError, quoted
from tsp_core.jit.decorators import Array

MAX_STOPS = 2_000_000
MAX_COORDINATE = 1e100


@dataclass(frozen=True)
class Source:
    """Records how the user's data was written, so that exports and pasted rows can follow it."""

    separator: str = ""  # of a text table
    decimal: str = "."
    headings: tuple[str, ...] = ()  # of a table of stops; "" where a column has none
    columns: tuple[int, ...] = ()  # the coordinates, counted from 1
    coordinates: str = "xy"  # what those hold, in their order
    name_column: int = 0  # counted from 1; 0 if there is none
    is_file: bool = True  # and not pasted cells


@dataclass(frozen=True, eq=False)
class Stops:
    points: Array  # x and y, or longitude and latitude
    names: Sequence[str]  # "" for a stop without one
    identities: Array  # stay with a stop through edits, so that tours can be repaired
    columns: Mapping[str, Sequence[str]] = field(default_factory=dict)  # the user's other cells

    @staticmethod
    def at(
        points: Any,
        names: Sequence[str] | None = None,
        columns: Mapping[str, Sequence[str]] | None = None,
    ) -> "Stops":
        points = checked_points(points)
        identities = np.arange(len(points)) + secrets.randbits(40) * MAX_STOPS
        return Stops(points, names or [""] * len(points), identities, columns or {})

    def __len__(self) -> int:
        return len(self.points)

    def label(self, stop: int) -> str:
        return self.names[stop] or f"Stop {stop + 1}"

    def find(self, stop: int | str) -> int:
        """Return the index of a stop that is given by index or by name.

        Text that names no stop is read as an index.
        """
        if isinstance(stop, str):
            labels = [self.label(index) for index in range(len(self))]
            for spelling in (str.strip, lambda text: text.strip().casefold()):
                wanted = spelling(stop)
                found = [index for index, label in enumerate(labels) if spelling(label) == wanted]
                if len(found) == 1:
                    return found[0]
                if found:
                    raise InputError(
                        f"{len(found)} stops are called {quoted(stop)}. Give the index of one:"
                        f" {', '.join(map(str, found[:10]))}."
                    )
            if not stop.strip().isdecimal():
                raise InputError(f"No stop is called {quoted(stop)}.")
        if not 0 <= float(stop) < len(self) or not float(stop).is_integer():
            raise InputError(f"There is no stop {stop}: indices run from 0 to {len(self) - 1}.")
        return int(stop)

    def plus(self, more: "Stops") -> "Stops":
        blanks, more_blanks = [""] * len(self), [""] * len(more)
        return Stops(
            checked_points(np.concatenate([self.points, more.points])),
            [*self.names, *more.names],
            np.concatenate([self.identities, more.identities]),
            {
                title: [*self.columns.get(title, blanks), *more.columns.get(title, more_blanks)]
                for title in {**self.columns, **more.columns}
            },
        )

    def only(self, kept: Array) -> "Stops":
        indices = kept.tolist()
        return Stops(
            checked_points(self.points[kept]),
            [self.names[stop] for stop in indices],
            self.identities[kept],
            {title: [cells[stop] for stop in indices] for title, cells in self.columns.items()},
        )

    def moved(self, stops: Array, points: Array) -> "Stops":
        changed = self.points.copy()
        changed[stops] = points
        return replace(self, points=checked_points(changed))

    def renamed(self, stop: int, name: str) -> "Stops":
        return replace(self, names=[*self.names[:stop], name, *self.names[stop + 1 :]])

    def with_cell(self, stop: int, title: str, text: str) -> "Stops":
        cells = list(self.columns.get(title, [""] * len(self)))
        cells[stop] = text
        return replace(self, columns={**self.columns, title: cells})

    def indices_of(self, other: "Stops") -> Array:
        """Return the index here of each stop of `other`, or -1 for one that was removed."""
        _, here, there = np.intersect1d(
            self.identities, other.identities, assume_unique=True, return_indices=True
        )
        indices = np.full(len(other), -1)
        indices[there] = here
        return indices


def checked_points(points: Any) -> Array:
    """Return a read-only copy of the points, or refuse them unless they are usable pairs."""
    try:
        array = np.array(points, dtype=float, order="C")
    except (TypeError, ValueError) as error:
        raise InputError("Cities must be pairs of numbers, one (x, y) for each.") from error
    if array.size == 0:
        array = array.reshape(0, 2)
    if array.ndim != 2 or array.shape[1] != 2:
        raise InputError(f"Cities must have the shape (n, 2), not {array.shape}.")
    if len(array) > MAX_STOPS:
        raise InputError(f"There are {len(array):,} cities; the limit is {MAX_STOPS:,}.")
    usable = np.abs(array) <= MAX_COORDINATE
    if not usable.all():
        row, axis = np.argwhere(~usable)[0]
        raise InputError(f"The city at index {row} has the coordinate {array[row, axis]}.")
    array.flags.writeable = False
    return array
