"""Defines what a route must respect: its ends, and legs that it must or must not use."""

from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace

import numpy as np

from tsp_core.errors import NoRouteError
from tsp_core.jit.decorators import Array
from tsp_core.kinds.tour.costs import LOCK_SLOTS, NOBODY

Leg = tuple[int, int]


@dataclass(frozen=True)
class RouteConstraints:
    """Holds a route's fixed ends and its locked and forbidden legs.

    Stops are given by index. A leg has a direction only if the costs are asymmetric.
    """

    closed: bool = True
    start: int | None = None
    end: int | None = None  # of an open path only
    locked: tuple[Leg, ...] = ()
    forbidden: tuple[Leg, ...] = ()
    # This picks the direction where both are equally good, so it changes no score.
    is_reversed: bool = field(default=False, compare=False)

    def with_ends(self, start: int | None, end: int | None, closed: bool) -> "RouteConstraints":
        """Return a copy with these ends. An end other than the start makes the route open."""
        if end is not None and end == start:
            return replace(self, start=start, end=None, closed=True)
        return replace(self, start=start, end=end, closed=closed and end is None)

    @property
    def stops(self) -> set[int]:
        """Return every stop that some constraint mentions."""
        ends = {stop for stop in (self.start, self.end) if stop is not None}
        return ends.union(*self.locked, *self.forbidden)

    def renumbered(self, new_index: Array) -> "RouteConstraints":
        """Return a copy in which stop s is `new_index[s]`, or is dropped where that is -1."""

        def stop(old: int | None) -> int | None:
            return None if old is None or new_index[old] < 0 else int(new_index[old])

        def legs(old: Iterable[Leg]) -> tuple[Leg, ...]:
            moved = ((int(new_index[a]), int(new_index[b])) for a, b in old)
            return tuple(leg for leg in moved if min(leg) >= 0)

        return replace(
            self,
            start=stop(self.start),
            end=stop(self.end),
            locked=legs(self.locked),
            forbidden=legs(self.forbidden),
        )

    def locks(self, size: int, directed: bool) -> set[Leg]:
        """Return the distinct locked legs, with those from fixed ends to the dummy node.

        The dummy node has the index `size`.
        """
        legs = list(self.locked)
        if not self.closed and self.start is not None:
            legs.append((size, self.start))
        if not self.closed and self.end is not None:
            legs.append((self.end, size))
        return distinct_legs(legs, directed)

    def partner_table(self, size: int, directed: bool) -> Array:
        """Return the table of each stop's locked and forbidden partners, for `Costs`."""
        locks = sorted(self.locks(size, directed))
        bans = sorted(distinct_legs(self.forbidden, directed))
        if not directed:
            locks += [(b, a) for a, b in locks]
            bans += [(b, a) for a, b in bans]
        most_bans = max(Counter(a for a, _ in bans).values(), default=0)
        table = np.full((size + 1, LOCK_SLOTS + most_bans), NOBODY, np.int32)
        for first_slot, legs in ((0, locks), (LOCK_SLOTS, bans)):
            used: Counter[int] = Counter()
            for a, b in legs:
                table[a, first_slot + used[a]] = b
                used[a] += 1
        return table


def distinct_legs(legs: Iterable[Leg], directed: bool) -> set[Leg]:
    return {(a, b) if directed or a < b else (b, a) for a, b in legs}


def check_locks(
    constraints: RouteConstraints, size: int, directed: bool, label: Callable[[int], str]
) -> None:
    """Refuse locked legs that no route can hold together."""
    for a, b in (*constraints.locked, *constraints.forbidden):
        if a == b:
            raise NoRouteError(f"A leg needs two different stops, but has {label(a)} twice.")
    locks = constraints.locks(size, directed)
    for a, b in sorted(locks & distinct_legs(constraints.forbidden, directed)):
        raise NoRouteError(f"The leg from {label(a)} to {label(b)} is both locked and forbidden.")

    sides = [[a for a, _ in locks], [b for _, b in locks]]
    for side in sides if directed else [sides[0] + sides[1]]:
        for stop, count in Counter(side).items():
            if count > (1 if directed else 2):
                is_end = not constraints.closed and stop in (constraints.start, constraints.end)
                role = "is an end of the path and " if is_end else ""
                raise NoRouteError(
                    f"{label(stop)} {role}has more locked legs than a route can use."
                )

    # Each chain of locked legs is known by its two ends, which point to each other.
    far_end: dict[int, int] = {}
    chain_size: dict[int, int] = {}
    for a, b in sorted(locks):
        a_far, b_far = far_end.get(a, a), far_end.get(b, b)
        if a_far == b:
            if chain_size[a] < size + (not constraints.closed):
                raise NoRouteError(
                    f"The locked legs at {label(min(a, b))} leave no way to visit every stop once."
                )
            continue
        joined = chain_size.get(a, 1) + chain_size.get(b, 1)
        far_end[a_far], far_end[b_far] = b_far, a_far
        chain_size[a_far] = chain_size[b_far] = joined


def check_reach(
    constraints: RouteConstraints,
    size: int,
    matrix: Array | None,
    directed: bool,
    label: Callable[[int], str],
) -> None:
    """Refuse a stop with too few legs left, and a locked leg that does not exist."""
    arrivals, departures = np.full((2, size), size - 1)
    if matrix is not None:
        arrivals, departures = (np.isfinite(matrix).sum(axis) - 1 for axis in (0, 1))
        for a, b in constraints.locked:
            if np.isinf(matrix[a, b]):
                raise NoRouteError(f"The locked leg from {label(a)} to {label(b)} has no cost.")
    for a, b in distinct_legs(constraints.forbidden, directed):
        if matrix is None or np.isfinite(matrix[a, b]):
            departures[[a] if directed else [a, b]] -= 1
            arrivals[[b] if directed else [a, b]] -= 1
    if not constraints.closed:
        # The dummy node offers one more leg to each stop that may be an end.
        may_start = slice(None) if constraints.start is None else constraints.start
        may_end = slice(None) if constraints.end is None else constraints.end
        arrivals[may_start] += 1
        departures[may_end] += 1
    if directed or size < 3:
        stuck = (np.minimum(arrivals, departures) < 1) & (size > 1)
    else:
        stuck = np.maximum(arrivals, departures) < 2
    for stop in np.flatnonzero(stuck).tolist():
        raise NoRouteError(f"{label(stop)} has too few allowed legs to be on the route.")


def first_broken(
    constraints: RouteConstraints,
    visits: Array,
    is_missing: Array,
    directed: bool,
    label: Callable[[int], str],
) -> str | None:
    """Describe the first constraint that an itinerary breaks. `is_missing` marks its legs."""
    if not constraints.closed:
        for verb, wanted, actual in (
            ("start", constraints.start, 0),
            ("end", constraints.end, -1),
        ):
            if wanted is not None and visits[actual] != wanted:
                return f"does not {verb} at {label(wanted)}"
    following = np.full(len(visits), -1)
    following[visits[:-1]] = visits[1:]

    def uses(a: int, b: int) -> bool:
        return following[a] == b or (not directed and following[b] == a)

    for a, b in constraints.locked:
        if not uses(a, b):
            return f"leaves out the locked leg from {label(a)} to {label(b)}"
    gaps = [(visits[leg], visits[leg + 1]) for leg in np.flatnonzero(is_missing)]
    for a, b in (*constraints.forbidden, *gaps):
        if uses(a, b):
            return f"uses the forbidden leg from {label(a)} to {label(b)}"
    return None
