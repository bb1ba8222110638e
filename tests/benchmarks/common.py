import math
import tempfile
import time
from pathlib import Path

import numpy as np

from tests.support import tsplib_file
from tsp_core.kinds.tour.formats.reading import read_problem

SCRATCH = tempfile.TemporaryDirectory()


def timed(function, *arguments, **options):
    """The wall time of a call, and its result."""
    began = time.perf_counter()
    result = function(*arguments, **options)
    return time.perf_counter() - began, result


def row(*cells):
    """Prints one row of a Markdown table."""
    texts = [
        f"{c:,.0f}" if c >= 1000 and c < math.inf else f"{c:.3g}"
        for c in cells
        if isinstance(c, float)
    ]
    print(
        "|",
        " | ".join(texts.pop(0) if isinstance(c, float) else str(c) for c in cells),
        "|",
        flush=True,
    )


def header(*titles):
    print()
    row(*titles)
    row(*["---"] * len(titles))


def geometric_mean(values):
    return float(np.exp(np.mean(np.log(values))))


def tsplib_of(points, rule="EUC_2D"):
    lines = [f"{node} {x!r} {y!r}" for node, (x, y) in enumerate(points.tolist(), 1)]
    head = f"TYPE : TSP\nDIMENSION : {len(points)}\nEDGE_WEIGHT_TYPE : {rule}\nNODE_COORD_SECTION"
    return "\n".join([head, *lines, "EOF\n"])


def shuffled_file(problem, seed):
    """A TSPLIB file with the problem's cities in a random order."""
    path = Path(SCRATCH.name) / "shuffled.tsp"
    points = np.random.default_rng(seed).permutation(problem.stops.points)
    path.write_text(tsplib_of(points, problem.rule.name))
    return path


def tsplib_problem(name):
    return read_problem(tsplib_file(name)).problem
