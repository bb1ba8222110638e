"""Each case runs a small kernel in new processes, which report whether they had to compile."""

import os
import shutil
import subprocess
import sys

import pytest

from tsp_core.jit.cache import PACKAGE_FOLDER, prune

PROGRAM = """
import numpy as np
from tsp_core.jit.decorators import kernel

@kernel
def last(values):
    return values[len(values) - 1]

print(last(np.array([1, 2])), last(np.array([1, 2.5])), sum(last.stats.cache_misses.values()))
"""


@pytest.fixture
def compilations(write, tmp_path):
    program = write(PROGRAM, "program.py")

    def compilations(cache=tmp_path / "cache"):
        environment = os.environ | {"TSP_STUDIO_CACHE": str(cache), "TMPDIR": str(tmp_path)}
        *values, count = subprocess.check_output([sys.executable, program], env=environment).split()
        assert values == [b"2", b"2.5"]
        return int(count)

    return compilations


@pytest.mark.parametrize("suffix", ["nbi", "nbc"])
def test_a_damaged_cache_is_rebuilt(compilations, tmp_path, suffix):
    assert compilations() == 2
    for path in tmp_path.rglob(f"*.{suffix}"):
        path.write_bytes(path.read_bytes()[:100])
    assert [compilations(), compilations()] == [2, 0]


def test_code_that_a_race_stored_under_another_signature_is_not_run(compilations, tmp_path):
    compilations()
    first, second = sorted(tmp_path.rglob("*.nbc"))
    first.write_bytes(second.read_bytes())
    assert [compilations(), compilations()] == [2, 0]


def test_without_a_writable_cache_nothing_is_left_behind(compilations, tmp_path):
    assert compilations(cache=tmp_path / "program.py" / "cache") == 2
    assert [path.name for path in tmp_path.iterdir()] == ["program.py"]


def test_editing_a_helper_in_another_module_compiles_its_kernels_again(tmp_path):
    shutil.copytree(PACKAGE_FOLDER, copy := tmp_path / "tsp_core")
    helper = "from tsp_core.jit.decorators import helper\n@helper\ndef number(): return {}\n"
    (copy / "outer.py").write_text(
        "from tsp_core.inner import number\nfrom tsp_core.jit.decorators import kernel\n"
        "@kernel\ndef twice(): return 2 * number()\nprint(twice())\n"
    )
    environment = os.environ | {"TSP_STUDIO_CACHE": str(tmp_path / "cache")}
    for number in (1, 21):
        (copy / "inner.py").write_text(helper.format(number))
        command = [sys.executable, "-B", "-m", "tsp_core.outer"]
        assert int(subprocess.check_output(command, cwd=tmp_path, env=environment)) == 2 * number


def test_only_kernels_that_have_long_been_unused_are_pruned(monkeypatch, tmp_path):
    monkeypatch.setattr("tsp_core.jit.cache.CACHE_FOLDER", tmp_path)
    files = {"a" * 16: "x/k.nbi", "b" * 16: "x/k.nbi", "c" * 16: "x/mine", "experiments": "x/k.nbi"}
    for folder, name in files.items():
        (tmp_path / folder / "x").mkdir(parents=True)
        (tmp_path / folder / name).touch()
        if folder != "b" * 16:
            os.utime(tmp_path / folder, (0, 0))
    prune()
    assert sorted(path.name for path in tmp_path.iterdir()) == list(files)[1:]


def test_a_seed_gives_one_fit_whatever_was_compiled_first(tmp_path):
    first = "tsp_core.minimize('x^2', [(-1, 1)], algorithm='ga', generations=1, threads=1)\n"
    fit = (
        "x = np.linspace(1, 4, 500)\n"
        "fit = tsp_core.fit(x, np.sin(x) * x, algorithm='gp', generations=5, seed=1, threads=1)\n"
        "print(fit.history[:, 2:].tolist())"
    )
    printed = {
        subprocess.check_output(
            [sys.executable, "-c", f"import numpy as np, tsp_core\n{program}"],
            env=os.environ | {"TSP_STUDIO_CACHE": str(tmp_path / str(len(program)))},
        )
        for program in (fit, first + fit)
    }
    assert len(printed) == 1
