"""Every algorithm, reader and exporter, by the API, the command line and the window.

Each runs on a usual input and on one ten times as large. A cell holds both figures. Algorithms get
a fixed number of generations, so that their times can be compared between the two sizes.
"""

import gc
import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import openpyxl

import tsp_core
from tests.benchmarks.common import SCRATCH, header, row, timed, tsplib_of
from tests.benchmarks.window import wait_until
from tsp_core.engine.config import RunConfig
from tsp_core.engine.jobs import Job
from tsp_core.engine.registry import find_kind, kind_names
from tsp_core.engine.stopping import Limits
from tsp_core.engine.warmup import warm_up
from tsp_core.kinds.function.loading import load_function
from tsp_core.kinds.regression.api import load_fit
from tsp_core.kinds.tour.formats.exporting import ROUTE_FORMATS
from tsp_core.kinds.tour.formats.reading import read_problem
from tsp_core.session.project import Project, save_project
from tsp_studio.cli.launch import new_application
from tsp_studio.kinds import WORKSPACES
from tsp_studio.shell.window import MainWindow

FOLDER = Path(SCRATCH.name)
GENERATIONS = 30
COLUMNS = ("API (s)", "Command (s)", "Window (s)", "Longest stall (s)")
SIZES = {"route": 700, "function": 12, "front": 12, "fit": 400}
FORMULAS = ["sum(abs(x[i]*sin(x[i]) + 0.1*x[i]))", "sum((x[i] - 1)^2)"]
ROWS = 10_000


def report(name, measure):
    small, large = measure(1), measure(10)
    row(name, *(f"{a:.2f} / {b:.2f}" for a, b in zip(small, large, strict=True)))


def command_seconds(*arguments):
    words = [sys.executable, "-m", "tsp_studio", *map(str, arguments)]
    return timed(subprocess.run, words, capture_output=True, check=True)[0]


def in_window(window, begin):
    """Seconds until the window has done what `begin` asks, and its longest stall."""
    blocked = timed(begin)[0]
    space, tasks = window.space, window.services.tasks
    seconds, stall = timed(wait_until, lambda: not tasks.pending and space.session.player.is_idle)
    return blocked + seconds, max(blocked, stall)


def table(name, headings, rows):
    path = FOLDER / name
    path.write_text("\n".join(",".join(map(str, cells)) for cells in [headings, *rows]))
    return path


def task(kind, size):
    """A function of the API with its arguments, the command's words, and the problem."""
    rng = np.random.default_rng(size)
    if kind == "route":
        path = table("cities.csv", "xy", rng.normal(0, 1000, (size, 2)))
        return tsp_core.solve, [path], ["solve", path], read_problem(path).problem
    if kind == "fit":
        a, b = rng.uniform(1, 4, (2, size))
        path = table("data.csv", "aby", zip(a, b, a / b + rng.normal(np.sin(a), 0.1), strict=True))
        return tsp_core.fit, [path, "y"], ["fit", path, "--predict", "y"], load_fit(path, "y")[0]
    formulas = FORMULAS[: 1 + (kind == "front")]
    arguments = [formulas if kind == "front" else formulas[0], [(-9, 7)] * size]
    words = ["optimize", *formulas, "--var", f"x[1..{size}]=-9:7"]
    return tsp_core.minimize, arguments, words, load_function(*arguments)


def algorithms(window):
    header(f"{GENERATIONS} generations", *COLUMNS)
    for kind in kind_names():
        space = window.spaces.for_kind(kind)
        window.spaces.switch_to(space.title)
        for name in find_kind(kind).algorithms:
            warm_up(Job(kind, name))

            def measure(factor, kind=kind, name=name, space=space):
                function, arguments, words, problem = task(kind, SIZES[kind] * factor)
                options = {"algorithm": name, "generations": GENERATIONS, "seed": 1}
                flags = [word for key, value in options.items() for word in (f"--{key}", value)]
                space.session.open_problem(problem)
                space.session.edit_config(RunConfig(name, limits=Limits(GENERATIONS), seed=1))
                space.session.choose_pace(np.inf)
                return (
                    timed(function, *arguments, **options)[0],
                    command_seconds(*words, *flags),
                    *in_window(window, space.session.play),
                )

            report(f"{kind} `{name}`", measure)


def stop_files(count):
    """The same stops in each format; for tables of costs, as many costs as there are stops."""
    rng = np.random.default_rng(count)
    places = rng.uniform(-60, 60, (count, 2)).round(5)
    rows = [(f"Café {index}", *place) for index, place in enumerate(places.tolist())]
    files = {"CSV": table("stops.csv", ("name", "lat", "lon"), rows)}
    book = openpyxl.Workbook()
    for cells in [("name", "lat", "lon"), *rows]:
        book.active.append(cells)
    book.save(files.setdefault("Excel", FOLDER / "stops.xlsx"))
    tour = tsp_core.solve(files["CSV"], generations=0)
    for name in ("GPX", "KML", "GeoJSON"):
        tour.save(files.setdefault(name, FOLDER / f"stops.{name.lower()}"))
    files.setdefault("TSPLIB", FOLDER / "stops.tsp").write_text(tsplib_of(places * 1e4))
    files["project"] = FOLDER / "stops.tspstudio"
    save_project(files["project"], Project(tour.problem, RunConfig(), None, tour.snapshot))
    names = [f"S{index}" for index in range(int(count**0.5))]
    costs = rng.integers(1, 999, (len(names),) * 2) * (1 - np.eye(len(names), dtype=int))
    files["matrix"] = table("matrix.csv", ["", *names], np.column_stack([names, costs]))
    legs = ((names[a], names[b], cost) for (a, b), cost in np.ndenumerate(costs) if a != b)
    files["legs"] = table("legs.csv", ("from", "to", "km"), legs)
    return {name: path.rename(path.with_stem(f"{name}{count}")) for name, path in files.items()}


def files(window):
    sets, space = (
        {factor: stop_files(ROWS * factor) for factor in (1, 10)},
        window.spaces.get("Route"),
    )
    window.spaces.switch_to("Route")
    quickest = ("--time", 0.001)
    header(f"{ROWS:,} stops or costs", *COLUMNS)
    for name in sets[1]:

        def read(factor, name=name):
            path = sets[factor][name]
            return (
                timed(read_problem, path)[0],
                command_seconds("solve", path, *quickest),
                *in_window(window, lambda: window.documents.open(path, preview=False)),
            )

        report(f"Read {name}", read)
    for suffix in ROUTE_FORMATS:
        window.services.ask_save_path = lambda title, stem, suffix: FOLDER / f"out{suffix}"

        def write(factor, suffix=suffix):
            path, out = sets[factor]["project"], FOLDER / f"out{suffix}"
            in_window(window, lambda: window.documents.open(path))
            return (
                timed(tsp_core.solve(path, time=0.001).save, out)[0],
                command_seconds("solve", path, *quickest, "-o", out),
                *in_window(window, lambda: space.exports.export(suffix)),
            )

        report(f"Write `{suffix}`", write)


def main(*parts):
    os.environ["TSP_STUDIO_STATE"] = SCRATCH.name
    app, window = new_application(), MainWindow(WORKSPACES)
    window.services.compiler.is_ready = lambda job: True
    window.services.compiler.shut_down()
    window.services.ask = lambda question, *answers: answers[-1]
    window.show()
    gc.freeze()
    try:
        for part in (algorithms, files):
            if not parts or part.__name__ in parts:
                part(window)
    finally:
        window.shut_down()
        app.quit()
