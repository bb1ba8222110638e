"""Streets and addresses beside OSRM: `streets agreement speed large addresses panning`.

OSRM_PYTHON names a Python 3.12 that has the package osrm-bindings.
"""

import csv
import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import osmium

import tsp_core
from tests.benchmarks.common import SCRATCH, header, row, timed
from tests.street_maps import ROADS, lon_lat
from tsp_core.roads.areas import metres_between
from tsp_core.roads.extract import Extract, no_progress
from tsp_core.roads.gazetteer import read_gazetteer

FOLDER = Path(SCRATCH.name)
LIECHTENSTEIN = ROADS / "liechtenstein.osm.pbf"
# This runs in a process of its own, so that its memory and an empty cache of maps can be had.
MATRIX = """
import json, pathlib, resource, sys, tempfile, time
import numpy as np
from tsp_core.roads import cache
from tsp_core.roads.costs import RoadCosts
from tsp_core.roads.extract import Extract
from tsp_core.roads.rehearsal import rehearse_routing
from tsp_core.roads.streets import Streets

rehearse_routing()
with tempfile.TemporaryDirectory() as folder:
    cache.FOLDER, seconds = pathlib.Path(folder), []
    points = np.array(json.loads(pathlib.Path(sys.argv[2]).read_text()))
    for _ in range(2):
        began = time.perf_counter()
        RoadCosts.between(points, Streets(Extract.at(sys.argv[1])))
        seconds.append(time.perf_counter() - began)
usage = [resource.getrusage(who) for who in (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN)]
print(json.dumps([*seconds, max(each.ru_maxrss for each in usage) / 1024]))
"""


def output_of(command, extract, points, *more):
    (stops := FOLDER / "stops.json").write_text(json.dumps(points.tolist()))
    return json.loads(subprocess.check_output([*command, extract, stops, *more]))


def osrm(extract, points):
    script = Path(__file__).with_name("osrm_table.py")
    return output_of([os.environ["OSRM_PYTHON"], script], extract, points, "car")


def houses(extract, count, seed):
    points = read_gazetteer(Extract.at(extract), no_progress).points
    return np.random.default_rng(seed).choice(np.unique(points, axis=0), count, replace=False)


def against_osrm(extract, points):
    """Returns our order's excess on OSRM's times, and our kilometres and minutes over OSRM's."""
    table = osrm(extract, points)
    seconds, metres = (np.array(table[key], float) for key in ("durations", "distances"))
    is_way = ~np.isnan(seconds + seconds.T)
    kept = np.flatnonzero(is_way[is_way.sum(axis=1).argmax()])
    seconds, metres = (each[np.ix_(kept, kept)] for each in (seconds, metres))
    ours = tsp_core.solve(points[kept], coordinates="lonlat", roads=extract, seed=0)
    legs, best = (ours.order, np.roll(ours.order, -1)), tsp_core.solve(seconds, time=1).length
    driven = seconds[legs].sum()
    return (
        100 * (driven / best - 1),
        ours.length * 1000 / metres[legs].sum(),
        ours.minutes * 60 / driven,
    )


def agreement(*extracts):
    header("Ten sets of 50 houses", "Order: median excess (%)", "Worst", "Kilometres", "Minutes")
    for extract in extracts or sorted(ROADS.glob("*.osm.pbf")):
        found = np.array([against_osrm(extract, houses(extract, 50, seed)) for seed in range(10)])
        spans = (f"{own.min():.2f} to {own.max():.2f}" for own in found.T[1:])
        row(Path(extract).name, np.median(found[:, 0]), found[:, 0].max(), *spans)


def speed():
    header("From the file to 1,000 stops", "Ours (s)", "Cached (s)", "OSRM (s)", "Ratio")
    points = houses(LIECHTENSTEIN, 1000, 0)
    ours = [output_of([sys.executable, "-c", MATRIX], LIECHTENSTEIN, points) for _ in range(3)]
    first, later, _ = np.median(ours, axis=0)
    theirs = np.median([osrm(LIECHTENSTEIN, points)["seconds"] for _ in range(3)])
    row("Liechtenstein", first, later, theirs, theirs / first)


def generated_map(side, nodes_per_block):
    """Writes a bent grid of streets with `side` crossings each way, every tenth a main road."""
    rng, path = np.random.default_rng(0), FOLDER / f"grid{side}.osm.pbf"
    size = (side - 1) * nodes_per_block + 1
    x, y = np.meshgrid(np.arange(size), np.arange(size))
    is_node = (x % nodes_per_block == 0) | (y % nodes_per_block == 0)
    numbers = np.cumsum(is_node).reshape(size, size)
    metres = np.column_stack([x[is_node], y[is_node]]) * 120 / nodes_per_block
    points = lon_lat(*(metres + rng.normal(0, 4, metres.shape)))
    with osmium.SimpleWriter(path, overwrite=True) as writer:
        for number, point in enumerate(points.tolist(), 1):
            writer.add_node(osmium.osm.mutable.Node(id=number, location=tuple(point)))
        lines, count = [*numbers[::nodes_per_block], *numbers.T[::nodes_per_block]], 0
        for index, line in enumerate(lines):
            for start in range(0, size - 1, step := 6 * nodes_per_block):
                tags = {"highway": "residential" if index % 10 else "secondary"}
                tags |= {"name": f"Street {index}", "oneway": "yes" if index % 10 == 3 else "no"}
                nodes, count = line[start : start + step + 1].tolist(), count + 1
                writer.add_way(osmium.osm.mutable.Way(id=count, nodes=nodes, tags=tags))
    return path, points


def large():
    header("200 stops", "Nodes", "First time (s)", "Cached (s)", "MB")
    for name, side, per_block in (("Five nodes to a block", 472, 5), ("All crossings", 1415, 1)):
        path, points = generated_map(side, per_block)
        stops = np.random.default_rng(1).choice(points, 200)
        row(name, f"{len(points):,}", *output_of([sys.executable, "-c", MATRIX], path, stops))


def addresses():
    with (ROADS / "liechtenstein-stops.csv").open(encoding="utf-8-sig") as file:
        truth = np.array([(each["lon"], each["lat"]) for each in csv.DictReader(file)], float)
    table = ROADS / "liechtenstein-addresses.csv"
    seconds, matches = timed(tsp_core.find_addresses, table, LIECHTENSTEIN)
    gaps = [
        metres_between(np.array(match.candidates[0][:0:-1]), place)
        for match, place in zip(matches, truth, strict=True)
        if match.status == "found"
    ]
    header("Addresses", "Found within 50 m", "Asked about", "Silently wrong", "Seconds")
    near = sum(gap <= 50 for gap in gaps)
    row(len(truth), near, len(truth) - len(gaps), len(gaps) - near, seconds)


def panning():
    from tests.benchmarks.window import WORKSPACES, MainWindow, new_application, wait_until

    header("Window", "Open (s)", "Longest stall (ms)", "Frames a second: all", "Zoomed in")
    grid, points = generated_map(472, 5)
    cases = {
        "Liechtenstein, 1,000 stops": (LIECHTENSTEIN, houses(LIECHTENSTEIN, 1000, 0)),
        "Helsinki, 50 stops": (town := ROADS / "helsinki.osm.pbf", houses(town, 50, 0)),
        "Two million nodes, 200 stops": (grid, np.random.default_rng(1).choice(points, 200)),
    }
    app, window = new_application(), MainWindow(WORKSPACES)
    window.show()
    space, window.services.ask = window.space, lambda *_: "Discard"
    canvas = space.canvas

    def pan():
        step = np.ptp(canvas.view.viewRange()[0]) / 100
        for _ in range(90):
            canvas.view.translateBy((step, 0))
            app.processEvents()
            app.processEvents()

    for name, (extract, stops) in cases.items():
        with tempfile.NamedTemporaryFile("w", suffix=".csv", dir=FOLDER, delete=False) as file:
            np.savetxt(file, stops, "%.7f", ",", header="lon,lat", comments="")
        wait_until(lambda: not window.services.compiler.is_busy)
        window.documents.open_together([Path(file.name), extract], False)
        seconds, stall = timed(
            wait_until, lambda stops=stops: space.problem.roads and len(space.problem) == len(stops)
        )
        space.session.choose_preset("Fastest")
        space.session.play()
        wait_until(lambda: space.session.player.is_idle and not canvas.ways.is_busy)
        whole = 90 / timed(pan)[0]
        canvas.fit()
        canvas.view.scaleBy((0.1, 0.1))
        row(name, seconds, 1000 * stall, whole, 90 / timed(pan)[0])
    window.shut_down()


def main(*names):
    if names[:1] == ("agreement",) and names[1:] and Path(names[1]).exists():
        return agreement(*names[1:])
    for name in names or ("agreement", "speed", "large", "addresses", "panning"):
        globals()[name]()
    return None
