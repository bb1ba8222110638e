"""How quickly the window starts, draws and obeys. It needs a display, such as Xvfb."""

import gc
import math
import os
import subprocess
import sys
import tempfile
import time

import numpy as np
import psutil
from PySide6.QtCore import QEventLoop, QTimer

import tsp_core
from tests.benchmarks.common import SCRATCH, header, row, timed, tsplib_problem
from tsp_core.engine.config import RunConfig
from tsp_core.engine.jobs import Job
from tsp_core.engine.stopping import Limits
from tsp_core.engine.warmup import warm_up
from tsp_studio.cli.launch import new_application
from tsp_studio.kinds import WORKSPACES
from tsp_studio.shell.window import MainWindow

LAUNCH = """
from PySide6.QtWidgets import QApplication
from tsp_studio.cli import main

def watch(app):
    from tsp_studio.kinds.tour.workspace import SAMPLES
    window = next(each for each in app.topLevelWidgets() if hasattr(each, "spaces"))
    while not window.windowHandle().isExposed():
        app.processEvents()
    app.processEvents()
    print(flush=True)
    session = window.space.session
    window.space.open_sample(SAMPLES / "Sixty villages.csv")
    session.play()
    while session.snapshot is None or not len(session.snapshot.history):
        app.processEvents()
        app.thread().msleep(5)
    print(flush=True)
    window.shut_down()

QApplication.exec = watch
main([])
"""


def wait_until(condition):
    """Runs the event loop. Returns the longest time for which it did not turn."""
    loop, timer, ticks = QEventLoop(), QTimer(interval=2), [time.perf_counter()]
    timer.timeout.connect(lambda: (ticks.append(time.perf_counter()), condition() and loop.quit()))
    timer.start()
    loop.exec()
    return np.diff(ticks).max()


def launch(cache):
    """Returns the seconds until the window shows, and until Watch shows its first generation."""
    began, environment = time.perf_counter(), os.environ | {"TSP_STUDIO_CACHE": cache}
    command = [sys.executable, "-c", LAUNCH]
    with subprocess.Popen(command, env=environment, stdout=subprocess.PIPE) as process:
        return [time.perf_counter() - began for _ in process.stdout]


def starting():
    header("Median of three (s)", "Window shown", "First generation")
    first, later = [], []
    for _ in range(3):
        with tempfile.TemporaryDirectory() as cache:
            first.append(launch(cache))
            later.append(launch(cache))
    row("Empty cache", *np.median(first, axis=0))
    row("Warm cache", *np.median(later, axis=0))


def frames_per_second(app, canvas):
    def pan():
        for _ in range(30):
            canvas.view.translateBy((1, 1))
            app.processEvents()
            app.processEvents()

    return 30 / timed(pan)[0]


def million():
    """A run of a million generations, and its curve afterwards."""
    app, window = new_application(), MainWindow(WORKSPACES)
    window.show()
    gc.freeze()
    space = window.spaces.for_kind("function")
    window.spaces.switch_to(space.title)
    space.open_example("Rastrigin")
    space.session.edit_config(RunConfig("ga", {"population": 10}, Limits(generations=1_000_000)))
    space.session.choose_pace(math.inf)
    space.session.play()
    wait_until(lambda: space.session.snapshot)
    seconds, stall = timed(wait_until, lambda: space.session.player.is_idle)

    def redraw():
        space.progress.curve.show_run(space.session.snapshot)
        app.processEvents()

    header("Generations", "Seconds", "Longest stall (ms)", "Drawing the curve (ms)", "MB")
    drawing = np.median([timed(redraw)[0] for _ in range(21)])
    megabytes = psutil.Process().memory_info().rss / 1e6
    row(f"{space.session.snapshot.generation:,}", seconds, 1000 * stall, 1000 * drawing, megabytes)
    window.shut_down()


def soak(minutes=15):
    """A route and a function at full speed, in one window."""
    app, window = new_application(), MainWindow(WORKSPACES)
    window.show()
    routes, functions = window.spaces.get("Route"), window.spaces.for_kind("function")
    routes.generate("Random", 1000)
    functions.open_example("Rastrigin")
    for space, algorithm in ((functions, "ga"), (routes, "auto")):
        space.session.edit_config(RunConfig(algorithm, limits=Limits(time=60 * minutes + 600)))
        space.session.choose_pace(math.inf)
        space.session.play()
    wait_until(lambda: routes.session.snapshot and functions.session.snapshot)
    began = time.perf_counter()
    header("Minute", "Generations of auto", "Generations of ga", "MB", "Longest stall (ms)")
    for minute in range(1, minutes + 1):
        stall = wait_until(lambda minute=minute: time.perf_counter() > began + 60 * minute)
        counts = (f"{space.session.snapshot.generation:,}" for space in (routes, functions))
        row(minute, *counts, psutil.Process().memory_info().rss / 1e6, 1000 * stall)
    window.shut_down()
    app.quit()


def main(part=""):
    os.environ["TSP_STUDIO_STATE"] = SCRATCH.name
    if part:
        {"soak": soak, "million": million, "starting": starting}[part]()
        return
    for algorithm in ("auto", "eax", "ga", "bound"):
        warm_up(Job("route", algorithm))
    header("Window", "Figure")
    app = new_application()
    window, problem = MainWindow(WORKSPACES), tsplib_problem("fnl4461")
    window.show()
    gc.freeze()
    app.processEvents()
    wait_until(lambda: not window.services.compiler.is_busy)
    space, alone = (
        window.spaces.get("Route"),
        tsp_core.solve(problem, seed=1, generations=400).seconds,
    )
    space.session.open_problem(problem)
    space.session.edit_config(RunConfig(limits=Limits(generations=400), seed=1))
    wait_until(window.windowHandle().isExposed)
    space.session.play()
    seconds, stall = timed(wait_until, lambda: space.session.player.is_idle)
    row("fnl4461: longest stall (ms)", 1000 * stall)
    row("fnl4461: share of the windowless speed", f"{alone / seconds:.0%}")
    space.session.edit_config(RunConfig(seed=2))
    pauses = []
    for moment in np.arange(1, 8) * 0.3:
        space.session.play()
        wait_until(
            lambda moment=moment: (
                space.session.snapshot is not None and space.session.snapshot.seconds > moment
            )
        )
        space.session.pause()
        pauses.append(timed(wait_until, lambda: space.session.player.is_idle)[0])
    row("fnl4461: slowest pause (s)", max(pauses))
    for count in (20_000, 100_000):
        began = time.perf_counter()
        space.session.file.is_modified = False
        space.generate("Random", count)
        space.session.play()
        wait_until(lambda: space.canvas.route is not None)
        row(f"{count:,} cities: first tour on screen (s)", time.perf_counter() - began)
        wait_until(lambda: space.session.snapshot.seconds > 2)
        row(
            f"{count:,} cities: frames per second, panning while it runs",
            frames_per_second(app, space.canvas),
        )
    space.session.file.is_modified = False
    row("Closing during that run (s)", timed(window.close)[0])
    window = MainWindow(WORKSPACES)
    window.show()
    window.spaces.get("Route").generate("Random", 30)
    window.spaces.switch_to("Compare")
    space = window.space
    space.terms.set_mode("Experiment")
    for name, value in (("unit", "generations"), ("budget", 5), ("runs", 1000)):
        space.terms.edit(name, value)
    wait_until(lambda: space.can_run)
    space.play()
    row(
        "2,000-run experiment: longest stall (ms)",
        1000 * wait_until(lambda: not space.is_playing),
    )
    window.shut_down()
