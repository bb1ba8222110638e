"""Finds inequalities that every tour meets, but a given fractional solution does not.

An inequality limits the edges inside some sets of nodes, where an edge counts once for each set
that holds both its ends. With one set, it forbids a subtour. With several, it is a comb.
"""

from typing import NamedTuple

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from tsp_core.jit.decorators import Array, inline, kernel

_NOTICEABLE = 1e-4  # a smaller violation is not worth a row
_MOST_SETS = 300


class Cut(NamedTuple):
    sets: Array  # a mask of the nodes for each
    limit: int


class Support(NamedTuple):
    """Holds the edges that a solution uses, and how much of each."""

    size: int
    a: Array
    b: Array
    x: Array

    def components(self, is_kept: Array) -> tuple[int, Array]:
        ends = self.a[is_kept], self.b[is_kept]
        return connected_components(coo_array((self.x[is_kept], ends), (self.size,) * 2), False)


def subtour_cuts(support: Support) -> list[Cut]:
    sets = _light_cuts(support, support.x, 2 - _NOTICEABLE)
    return [Cut(each[np.newaxis], int(each.sum()) - 1) for each in sets if each.sum() > 2]


def comb_cuts(support: Support, rng: np.random.Generator) -> list[Cut]:
    """Look for blossoms, first among the nodes, and then with whole edges merged at random.

    A blossom among merged nodes is a comb (Grötschel and Holland, 1987).
    """
    found: dict[bytes, Cut] = {}
    groups = np.arange(support.size)
    for _ in range(6):
        ends = np.sort([groups[support.a], groups[support.b]], axis=0)
        keys, edges = np.unique(ends[0] * support.size + ends[1], return_inverse=True)
        a, b = np.divmod(keys, support.size)
        merged = Support(
            int(groups.max()) + 1, a[a != b], b[a != b], np.bincount(edges, support.x)[a != b]
        )
        for cut in _blossoms(merged, groups):
            found[cut.sets.tobytes()] = cut
        is_merged = (merged.x > 1 - _NOTICEABLE) & (rng.random(len(merged.x)) < 0.5)
        if len(found) > 20 or merged.size < 8:
            break
        groups = merged.components(is_merged)[1][groups]
    return list(found.values())


def _blossoms(support: Support, groups: Array) -> list[Cut]:
    """A handle's teeth are an odd number of the edges that leave it (Padberg and Rao, 1982)."""
    _, a, b, x = support
    weights = np.minimum(x, 1 - x).clip(0)
    handles = _light_cuts(support, weights, 1 - 100 * _NOTICEABLE)
    leaves = handles[:, a] != handles[:, b]
    teeth = leaves & (x > 0.5)
    changes = np.where(leaves, np.abs(1 - 2 * x), np.inf)
    is_even = teeth.sum(axis=1) % 2 == 0
    slack = leaves @ weights + np.where(is_even, changes.min(axis=1, initial=np.inf), 0)
    cuts = []
    for row in np.flatnonzero(slack < 1 - 100 * _NOTICEABLE):
        teeth[row, changes[row].argmin()] ^= is_even[row]
        ends = np.array([a[teeth[row]], b[teeth[row]]])
        count = ends.shape[1]
        if count < 3 or len(np.unique(ends)) < 2 * count:  # a comb's teeth do not touch
            continue
        sets = np.vstack([handles[row, groups], (groups == ends[..., np.newaxis]).any(axis=0)])
        sets[sets.sum(axis=1) * 2 > len(groups)] ^= True
        cuts.append(Cut(sets, int(sets.sum()) - (3 * count + 1) // 2))
    return cuts


def _light_cuts(support: Support, weights: Array, limit: float) -> Array:
    """Return masks of sets of nodes, each left by edges that weigh less than `limit` in all."""
    size, table = support.size, np.zeros((support.size,) * 2)
    table[support.a, support.b] = table[support.b, support.a] = weights
    sets = np.empty((_MOST_SETS, size), bool)
    count = _minimum_cuts(table, limit, np.empty((3, size), np.int64), np.empty((2, size)), sets)
    sets = sets[:count]
    sets[sets.sum(axis=1) * 2 > size] ^= True  # the smaller side has fewer edges inside
    return sets


@inline
def _merge(table: Array, work: Array, degrees: Array, count: int, kept: int, slot: int) -> None:
    """Merge the living node in `slot` into the node `kept`."""
    alive, owners = work[0], work[1]
    gone = alive[slot]
    degrees[kept] += degrees[gone] - 2 * table[kept, gone]
    alive[slot] = alive[count - 1]
    for other in alive[: count - 1]:
        if table[gone, other]:
            table[kept, other] += table[gone, other]
            table[other, kept] = table[kept, other]
    table[kept, kept] = 0.0
    for node in range(len(owners)):
        owners[node] = kept if owners[node] == gone else owners[node]


@kernel
def _minimum_cuts(table: Array, limit: float, work: Array, sums: Array, sets: Array) -> int:
    """Merge nodes as Stoer and Wagner (1997) do, and note each merged node that is light enough.

    An edge that holds half of a node's weight is merged at once, which loses no lightest cut.
    """
    alive, owners, degrees, pull = work[0], work[1], sums[0], sums[1]
    count, found, slot, idle = len(table), 0, 0, 0
    for node in range(count):
        alive[node] = owners[node] = node
        degrees[node] = 0.0
        for other in range(count):
            degrees[node] += table[node, other]
    while count > 2 and found < len(sets):
        kept, slot = -1, slot % count
        node = alive[slot]
        for other in alive[:count]:
            if table[node, other] > 1e-9 and 2 * table[node, other] > degrees[node] - 1e-9:
                kept = other
        if degrees[node] < 1e-9:  # a whole component, which has been noted
            alive[slot], count = alive[count - 1], count - 1
            continue
        if kept < 0 and idle < count:
            slot, idle = slot + 1, idle + 1
            continue
        if kept < 0:  # order the nodes, each most tightly tied to those before it
            for other in alive[:count]:
                pull[other] = 0.0
            for placed in range(count - 1):
                strongest = placed + 1
                for later in range(placed + 1, count):
                    pull[alive[later]] += table[alive[placed], alive[later]]
                    strongest = later if pull[alive[later]] > pull[alive[strongest]] else strongest
                alive[placed + 1], alive[strongest] = alive[strongest], alive[placed + 1]
            kept, slot = alive[count - 2], count - 1
        _merge(table, work, degrees, count, kept, slot)
        count, idle = count - 1, 0
        if degrees[kept] < limit:
            for node in range(len(owners)):
                sets[found, node] = owners[node] == kept
            found += 1
    return found
