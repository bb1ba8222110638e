"""Defines what a route must respect: its ends, and legs that it must or must not use."""

from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace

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

        ends = stop(self.start), stop(self.end)
        return RouteConstraints(self.closed, *ends, legs(self.locked), legs(self.forbidden))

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
