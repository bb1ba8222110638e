import os

import pytest

os.environ["QT_QPA_PLATFORM"] = "offscreen"


@pytest.fixture(autouse=True)
def private_state(tmp_path, monkeypatch):
    monkeypatch.setenv("TSP_STUDIO_STATE", str(tmp_path / "state"))


@pytest.fixture
def write(tmp_path):
    """Makes a file from text or bytes."""

    def write(content, name="stops.csv"):
        path = tmp_path / name
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return write
