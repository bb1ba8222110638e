"""Crosses two plans by exchanging routes (Nagata and Kobayashi, 2010)."""

import numpy as np

from tsp_core.jit.decorators import Array
from tsp_core.kinds.fleet.model import UNSERVED, Model, vehicles_of


def exchange_routes(
    model: Model, a: Array, b: Array, most: float, rng: np.random.Generator
) -> Array:
    """Give A some neighbouring routes of B, up to a share `most`, in the place of its own there.

    Stops that only the dropped routes had are left unserved, for the mutation to insert.
    """
    size, count, groups = len(a), len(model.routes), model.routes["group"]
    of_a, of_b, served = vehicles_of(a), vehicles_of(b), np.flatnonzero(b >= 0)
    if not len(served):
        return a.copy()
    sizes, seed = np.bincount(of_b[served], minlength=count), rng.choice(served)
    if len(model.costs):
        places = model.nodes["place"]
        gaps = model.costs[places[seed], places[served]]
    else:
        gaps = np.linalg.norm(model.points[served] - model.points[seed], axis=1)
    used = np.flatnonzero(sizes)
    by_gap = used[
        np.argsort(np.bincount(of_b[served], gaps, count)[used] / sizes[used], kind="stable")
    ]
    given = by_gap[: 1 + int(rng.random() * most * len(used))]
    is_given = np.isin(of_b, given)
    own_sizes = np.bincount(of_a[a >= 0], minlength=count)
    lost = np.bincount(of_a[is_given & (a >= 0)], minlength=count) / own_sizes.clip(1)
    # B's routes go to vehicles of their own sort: first to those that lose most, then to free ones.
    merit = np.where(own_sizes == 0, 0.3, lost)
    new_vehicle = np.full(count, UNSERVED)
    for group in np.unique(groups[given]).tolist():
        routes, alike = given[groups[given] == group], np.flatnonzero(groups == group)
        new_vehicle[routes] = alike[np.argsort(-merit[alike], kind="stable")[: len(routes)]]
    child = np.where(np.isin(of_a, new_vehicle[given]), UNSERVED, a)
    return np.where(is_given, new_vehicle[of_b] * size + b % size, child)
