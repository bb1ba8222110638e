import pytest

from tsp_core import warmup
from tsp_core.presets import PRESETS


@pytest.mark.parametrize("kind", PRESETS)
def test_warming_up_is_remembered(kind, monkeypatch, tmp_path):
    monkeypatch.setattr(warmup, "CACHE_FOLDER", tmp_path)
    algorithm = PRESETS[kind]["Watch"].recipe.algorithm
    assert not warmup.is_warm(kind, algorithm)
    warmup.warm_up(kind, algorithm)
    assert warmup.is_warm(kind, algorithm)
