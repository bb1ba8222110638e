import numpy as np
import pytest
from geographiclib.geodesic import Geodesic

import tsp_core
from tsp_core.kinds.tour.globe import Projection, cut_at_antimeridian, great_circles

SPHERE = Geodesic(6371.0088, 0)
REGIONS = {
    "Europe": [(2, 48), (13, 52), (12, 42)],
    "Fiji": [(178, -18), (-179, -16), (-175, -21)],
    "Pole": [(0, 88), (120, 87), (-120, 89.9)],
}


def kilometres(a, b):
    return SPHERE.Inverse(a[1], a[0], b[1], b[0])["s12"]


@pytest.mark.parametrize("points", [*REGIONS.values(), [(0, 0), (180, 0), (1e-5, 1e-5)]])
def test_lengths_are_great_circle_distances(points):
    expected = sum(kilometres(points[i - 1], points[i]) for i in range(3))
    assert tsp_core.solve(points, coordinates="lonlat").length == pytest.approx(expected)
    miles = tsp_core.solve(points, coordinates="lonlat", unit="mi").length
    assert miles == pytest.approx(expected / 1.609344)


def test_a_ring_round_the_pole_is_visited_in_order():
    longitudes = np.random.default_rng(0).permutation(np.arange(-180, 180, 15))
    tour = tsp_core.solve([(85, lon) for lon in longitudes], coordinates="latlon", seed=1)
    assert set(np.diff(longitudes[tour.order]) % 360) in ({15}, {345})


@pytest.mark.parametrize("points", REGIONS.values())
def test_a_region_is_drawn_undistorted_and_can_be_clicked(points):
    points = np.array(points, float)
    projection = Projection.fitting(points)
    flat = projection.flatten(points)
    assert projection.unflatten(flat) == pytest.approx(points, abs=1e-6)
    for i in range(3):
        drawn = np.linalg.norm(flat[i] - flat[i - 1]) * 111.195
        assert drawn == pytest.approx(kilometres(points[i], points[i - 1]), rel=0.005)


def test_long_legs_follow_the_great_circle_and_are_cut_at_the_antimeridian():
    tokyo, vancouver = (139.7, 35.7), (-123.1, 49.3)
    west, east = cut_at_antimeridian(great_circles(np.array([tokyo, vancouver])))
    assert (west[-1, 0], east[0, 0], west[-1, 1]) == (180, -180, east[0, 1])
    for point in (*west, *east):
        detour = kilometres(tokyo, point) + kilometres(point, vancouver)
        assert detour == pytest.approx(kilometres(tokyo, vancouver), abs=0.01)
