import json
import os
import signal
import subprocess
import sys

import pytest

from tests.support import SAMPLES
from tsp_core.run import Run

EIGHT, CAPITALS = SAMPLES / "Eight cities.csv", SAMPLES / "European capitals.csv"


def test_json_has_the_documented_keys(command):
    result = json.loads(command("solve", EIGHT, "--json", "--seed", 7).out)
    assert result["length"] == pytest.approx(179.99337, abs=1e-5)
    assert (result["kind"], result["unit"], result["closed"], result["seed"]) == (
        "planar",
        None,
        True,
        7,
    )
    assert result["route"][0] == {"index": 0, "name": "A", "x": 60, "y": 30}
    assert {"generations", "seconds", "stopped", "lower_bound"} < set(result)


def test_ends_legs_and_exports(command, tmp_path):
    flags = ["--start", "oslo", "--end", "Rome", "--lock", "Oslo,Paris", "-o", tmp_path / "r.gpx"]
    output = command("solve", CAPITALS, *flags, "--json")
    result = json.loads(output.out)
    names = [stop["name"] for stop in result["route"]]
    assert (names[:2], names[-1], result["closed"], result["unit"]) == (
        ["Oslo", "Paris"],
        "Rome",
        False,
        "km",
    )
    assert result["route"][0]["lat"] == 59.91 and (tmp_path / "r.gpx").exists() and not output.err


def test_plain_output_says_what_it_found(command):
    text = command(
        "solve", CAPITALS, "--algorithm", "ga", "--set", "population=20", "--generations", 3
    ).out
    assert "Amsterdam → " in text and "straight lines" in text and "generation limit" in text


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["missing.csv"], "No such file"),
        ([EIGHT, "-o", "route.docx"], "must end with"),
        ([EIGHT, "-o", EIGHT], "is the input file"),
        ([EIGHT, "--set", "population"], "KEY=VALUE"),
        ([EIGHT, "--coordinates", "polar"], "latlon"),
        ([EIGHT, "--time", "-1"], "time must be"),
    ],
)
def test_errors_are_one_line(command, flags, message):
    output = command("solve", *flags, status=2)
    assert message in output.err and output.err.count("\n") == 1 and not output.out


def test_ctrl_c_prints_the_best_so_far(command, monkeypatch):
    advance = Run.advance

    def advance_then_interrupt(run):
        advance(run)
        if run.generation == 2:
            os.kill(os.getpid(), signal.SIGINT)

    monkeypatch.setattr(Run, "advance", advance_then_interrupt)
    result = json.loads(
        command("solve", CAPITALS, "--algorithm", "ga", "--time", 1000, "--json").out
    )
    assert (result["stopped"], len(result["route"])) == ("interrupted", 36)


def test_solving_needs_no_qt():
    command = [sys.executable, "-X", "importtime", "-m", "tsp_studio", "solve", EIGHT]
    result = subprocess.run(command, capture_output=True, text=True, check=True)
    assert "179.99337" in result.stdout and "PySide6" not in result.stderr


def test_the_bound_and_the_settings_reference(command):
    assert "optimal: no shorter" in command("solve", EIGHT, "--bound").out
    assert "crossover=pmx (pmx, order, edge)" in command("settings", "ga").out
