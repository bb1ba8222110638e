"""Routes on a tiny made-up map, which calls every kernel that routing needs."""

import numpy as np

from tsp_core.roads.areas import WORLD
from tsp_core.roads.network import build_network
from tsp_core.roads.router import Router
from tsp_core.roads.street_map import StreetMap


def rehearse_routing() -> None:
    nothing, points = np.empty(0, np.int64), np.array([[0, 0], [0.001, 0], [0.001, 0.001]])
    street_map = StreetMap(
        ids=np.array([1]),
        starts=np.array([0, 3]),
        nodes=np.arange(3),
        points=points,
        tag_sets=["highway=residential"],
        tag_set=np.zeros(1, np.int32),
        names=[""],
        obstacles=nothing,
        obstacle_tags=[],
        restrictions=[],
        ring_starts=np.zeros(1, np.int64),
        ring_points=points[:0],
        ring_lakes=nothing,
        coverage=np.array([0, 0, 0.001, 0.001]),
    )
    router = Router(street_map, build_network(street_map, "car", "time"), WORLD)
    router.costs(router.snap(points), router.snap(points))
    list(router.lines(points[:1], points[1:2]))
