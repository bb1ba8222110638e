import json
import os
import signal
import subprocess
import sys

import pytest

from tests.support import SAMPLES
from tsp_core.engine.repeating import command_line
from tsp_core.engine.run import Run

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
    assert "crossover=pmx (pmx, order, edge, FILE.py:FUNCTION)" in command("settings", "ga").out


def test_what_was_read_is_said(command, write):
    path = write("0,4,50,6\n4,0,5,60\n50,5,0,7\n6,60,7,0")
    sentence = "Read 4 stops as a cost matrix without labels."
    text = command("solve", path).out
    assert text.startswith(sentence) and "4 stops: 22" in text and "optimal" in text
    result = json.loads(command("solve", path, "--json").out)
    assert (result["read"], result["optimal"]) == (sentence, True)
    assert not json.loads(command("solve", CAPITALS, "--json").out)["optimal"]


def test_no_leg_settles_zeros(command, write):
    path = write("0,4,0,6\n4,0,5,0\n0,5,0,7\n6,0,7,0")
    assert "--no-leg 0" in command("solve", path, status=2).err
    assert json.loads(command("solve", path, "--no-leg", 0, "--json").out)["length"] == 22


def test_kilometres_have_at_most_three_decimals(command, write):
    assert ": 22.239 km" in command("solve", write("lat,lon\n47.1,9\n47.2,9")).out


def test_an_output_is_checked_before_the_search(command, write, tmp_path, monkeypatch):
    monkeypatch.setattr(Run, "advance", lambda run: pytest.fail("the search began"))
    (tmp_path / "folder.csv").mkdir()
    model = write("def f(x):\n    return x[0]", "model.py")
    assert "Cannot write" in command("solve", EIGHT, "-o", tmp_path / "folder.csv", status=2).err
    refusal = command("optimize", f"{model}:f", "--var", "x=0:1", "-o", model, status=2)
    assert "is the input file" in refusal.err


def test_a_closed_pipe_does_not_lose_the_file(tmp_path):
    words = [sys.executable, "-u", "-m", "tsp_studio", "solve", EIGHT, "-o", tmp_path / "r.csv"]
    for more in (["--json"], []):
        with subprocess.Popen(
            words + more, stdout=subprocess.PIPE, stderr=subprocess.PIPE
        ) as child:
            child.stdout.close()
            assert b"Traceback" not in child.stderr.read()
        (tmp_path / "r.csv").unlink()


def test_redirected_output_is_unicode_whatever_the_code_page():
    words = [sys.executable, "-m", "tsp_studio", "solve", EIGHT]
    assert (
        "A → "
        in subprocess.check_output(words, env=os.environ | {"PYTHONIOENCODING": "cp1252"}).decode()
    )


def test_commands_are_quoted_for_windows(monkeypatch):
    monkeypatch.setattr(sys, "platform", "win32")
    words = ["optimize", "x^2", "--var", "x=0:1", "x<1", "C:\\My Files\\a.csv"]
    assert command_line(words) == 'optimize "x^2" --var x=0:1 "x<1" "C:\\My Files\\a.csv"'


def test_too_many_stops_for_a_bound_are_told(command, monkeypatch):
    for module in ("kinds.tour.algorithms.bound.ascent", "kinds.tour.api"):
        monkeypatch.setattr(f"tsp_core.{module}.MAX_BOUND_STOPS", 20)
    assert "no lower bound for more than 20 stops" in command("solve", CAPITALS, "--bound").err


def test_prove_closes_the_gap(command):
    arguments = "solve", SAMPLES / "Sixty villages.csv", "--json", "--seed", 1
    plain, proven = (json.loads(command(*arguments, *more).out) for more in ([], ["--prove"]))
    assert proven["optimal"] and not plain["optimal"]
    assert proven["lower_bound"] == pytest.approx(proven["length"]) == plain["length"]
