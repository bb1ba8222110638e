"""Each case runs a small kernel in new processes, which report whether they had to compile."""

import os
import subprocess
import sys

import pytest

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
