"""Uses the window and each command of an installed copy. `.ci/install-check` runs this."""

import json
import math
import os
import subprocess
import sys
from pathlib import Path

from PySide6.QtCore import QTimer

from tsp_studio.cli.launch import new_application
from tsp_studio.kinds import WORKSPACES
from tsp_studio.shell import resources

SAMPLE = resources.FOLDER / "samples" / "European capitals.csv"


def command(*arguments):
    program = Path(sys.executable).with_name("tsp-studio")
    return json.loads(subprocess.check_output([program, *arguments, "--seed", "1", "--json"]))


def length_found_in_the_window():
    os.environ["QT_QPA_PLATFORM"] = "offscreen"
    app = new_application()
    from tsp_studio.shell.window import MainWindow

    window = MainWindow(WORKSPACES)
    window.show()
    space, timer = window.spaces.get("Route"), QTimer(interval=100)
    space.open_sample(SAMPLE)
    space.session.choose_preset("Fastest")
    space.session.play()
    timer.timeout.connect(lambda: space.session.is_playing or app.exit())
    timer.start()
    app.exec()
    window.shut_down()
    return space.session.document.best.value


if __name__ == "__main__":
    assert resources.FOLDER.is_relative_to(sys.prefix)
    length = length_found_in_the_window()
    assert math.isclose(command("solve", SAMPLE)["length"], length, rel_tol=1e-6)
    runs = command("compare", SAMPLE, "--algorithm", "auto", "--runs", "2", "--generations", "3")
    assert [run["error"] for run in runs["runs"]] == [None, None]
    assert math.isclose(command("optimize", "(x - 2)^2 + 1", "--var", "x=-5:5")["value"], 1)
    Path("squares.csv").write_text("x,y\n" + "".join(f"{x},{x * x}\n" for x in range(12)))
    assert command("fit", "squares.csv", "--predict", "y")["formula"] == "x**2"
