"""Every algorithm, reader and exporter, by the API, the command line and the window.

Each runs on a usual input and on one ten times as large. A cell holds both figures. Algorithms get
a fixed number of generations, so that their times can be compared between the two sizes.
"""

import functools
import gc
import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import openpyxl
from PIL import Image

import tsp_core
from tests.benchmarks.common import SCRATCH, header, row, timed, tsplib_of
from tests.benchmarks.streets import houses
from tests.benchmarks.window import wait_until
from tests.support import CYCLE_CROSSOVER, DATA
from tsp_core.engine.config import RunConfig
from tsp_core.engine.jobs import Job
from tsp_core.engine.registry import find_kind, kind_names
from tsp_core.engine.stopping import Limits
from tsp_core.engine.warmup import warm_up
from tsp_core.kinds.fleet.loading import load_stops
from tsp_core.kinds.function.loading import load_function
from tsp_core.kinds.function.script import Script
from tsp_core.kinds.tour.formats.exporting import ROUTE_FORMATS
from tsp_core.kinds.tour.formats.reading import read_problem
from tsp_core.session.project import Project, save_project
from tsp_studio.cli.launch import new_application
from tsp_studio.kinds import WORKSPACES
from tsp_studio.shell.window import MainWindow

FOLDER = Path(SCRATCH.name)
GENERATIONS = 30
COLUMNS = ("API (s)", "Command (s)", "Window (s)", "Longest stall (s)")
SIZES = {"route": 700, "fleet": 100, "function": 12, "front": 12, "fit": 400, "model": 400}
SIZES |= {"ordering": 20, "bits": 50}
FORMULAS = ["sum(abs(x[i]*sin(x[i]) + 0.1*x[i]))", "sum((x[i] - 1)^2)"]
GROUPS = {"ordering": "permutation", "bits": "bits"}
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
    if kind == "fleet":
        rows = np.column_stack([rng.integers(0, 5000, (size, 2)), rng.integers(1, 9, size)])
        path, vans = table("day.csv", ("x", "y", "load"), rows), size // 10
        solve = functools.partial(tsp_core.solve, vehicles=vans, capacity=60)
        problem = load_stops(path, vehicles=vans, capacity=60)[0]
        return solve, [path], ["solve", path, "--vehicles", vans, "--capacity", 60], problem
    if kind == "model":
        x, model = rng.uniform(1, 4, size), "a*exp(-b/x)"
        path = table("law.csv", "xy", zip(x, rng.normal(5 * np.exp(-2 / x), 0.1), strict=True))
        fit = functools.partial(tsp_core.fit, model=model)
        problem = fit(path, "y", generations=0).snapshot.problem
        return fit, [path, "y"], ["fit", path, "--model", model], problem
    if kind in ("ordering", "bits"):
        formula, text = "sum(abs(q[i] - q[i + 1] - 1))", f"{GROUPS[kind]}({size})"
        arguments = [formula, {"q": text}]
        words = ["optimize", formula, "--var", f"q={text}"]
        return tsp_core.minimize, arguments, words, load_function(*arguments)
    if kind == "fit":
        a, b = rng.uniform(1, 4, (2, size))
        path = table("data.csv", "aby", zip(a, b, a / b + rng.normal(np.sin(a), 0.1), strict=True))
        problem = tsp_core.fit(path, "y", generations=0).snapshot.problem
        return tsp_core.fit, [path, "y"], ["fit", path, "--predict", "y"], problem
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
    for suffix in (each for each in ROUTE_FORMATS if each not in (".html", ".sol")):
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


def features(window):
    """Each gives the keywords of `solve` or `minimize`, which are also the command's options."""
    extract, script = DATA / "roads" / "liechtenstein.osm.pbf", FOLDER / "own.py"
    script.write_text(CYCLE_CROSSOVER + "\ndef bowl(a, b):\n    return (a - 1) ** 2 + abs(b)")
    route, function = window.spaces.get("Route"), window.spaces.get("Function")

    def run_in_window(space, problem, config):
        window.spaces.switch_to(space.title)
        space.session.open_problem(problem)
        space.session.edit_config(config)
        space.session.trusted.add(script)
        space.session.choose_pace(np.inf)
        return in_window(window, space.session.play)

    def streets(factor):
        path = table("round.csv", ("lon", "lat"), houses(extract, 50 * factor, 0))
        out, limit = FOLDER / "round.html", ("--generations", GENERATIONS)
        own = timed(lambda: tsp_core.solve(path, roads=extract, generations=GENERATIONS).save(out))
        opening = in_window(window, lambda: window.documents.open_together([path, extract], False))
        running = run_in_window(route, route.problem, RunConfig(limits=Limits(GENERATIONS)))
        window.services.ask_save_path = lambda *_: out
        parts = np.array(
            [opening, running, in_window(window, lambda: route.exports.export(".html"))]
        )
        command = command_seconds("solve", path, "--roads", extract, *limit, "-o", out)
        return own[0], command, parts[:, 0].sum(), parts[:, 1].max()

    def proof(factor):
        _, (path,), words, problem = task("route", 20 * factor)
        seconds, stall = run_in_window(route, problem, RunConfig(seed=1))
        more, later = timed(wait_until, lambda: not route.prover.is_busy)
        own = timed(tsp_core.solve, path, seed=1, prove=True)[0]
        return own, command_seconds(*words, "--prove"), seconds + more, max(stall, later)

    def operator(factor):
        _, (path,), words, problem = task("route", 30 * factor)
        settings = {"crossover": f"{script}:cycle"}
        options = ["--algorithm", "ga", "--generations", GENERATIONS, "--set"]
        return (
            timed(tsp_core.solve, path, algorithm="ga", settings=settings, generations=GENERATIONS)[
                0
            ],
            command_seconds(*words, *options, f"crossover={script}:cycle"),
            *run_in_window(route, problem, RunConfig("ga", settings, Limits(GENERATIONS))),
        )

    def trials(factor):
        calls, source, bounds = 25 * factor, Script(script, "bowl"), {"a": (-5, 5), "b": (-5, 5)}
        words = ["optimize", f"{script}:bowl", "--var", "a=-5:5", "--var", "b=-5:5"]
        config = RunConfig(limits=Limits(evaluations=calls))
        return (
            timed(tsp_core.minimize, source, bounds, evaluations=calls)[0],
            command_seconds(*words, "--evaluations", calls),
            *run_in_window(function, load_function(source, bounds), config),
        )

    def stipples(factor):
        Image.radial_gradient("L").resize((1500, 1500)).save(path := FOLDER / "ball.png")
        window.spaces.switch_to("Route")
        shown = in_window(window, lambda: route.make_from_picture(path, 20_000 * factor))
        return timed(tsp_core.stipple, path, 20_000 * factor)[0], np.nan, *shown

    header("", *COLUMNS)
    for name, measure in {
        "50 stops on streets, to the driver's page": streets,
        "Proving 20 cities": proof,
        "An own crossover on 30 cities": operator,
        "25 trials of a Python file": trials,
        "20,000 stipples": stipples,
    }.items():
        measure(1)  # loads the code
        report(name, measure)


def main(*parts):
    os.environ["TSP_STUDIO_STATE"] = SCRATCH.name
    app, window = new_application(), MainWindow(WORKSPACES)
    window.services.compiler.is_ready = lambda job: True
    window.services.compiler.shut_down()
    window.services.ask = lambda question, *answers: answers[-1]
    window.show()
    gc.freeze()
    try:
        for part in (algorithms, files, features):
            if not parts or part.__name__ in parts:
                part(window)
    finally:
        window.shut_down()
        app.quit()
