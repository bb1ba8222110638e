"""Asks OSRM for a table of stops. `streets` runs this in the Python that has OSRM's bindings.

The arguments are an extract, a JSON file of longitudes and latitudes, and a profile.
"""

import json
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import osrm

if __name__ == "__main__":
    extract, stops, profile = sys.argv[1:]
    home = Path(osrm.__file__).parent
    with tempfile.TemporaryDirectory() as folder:
        copy, base = shutil.copy(extract, f"{folder}/map.osm.pbf"), f"{folder}/map.osrm"
        began = time.perf_counter()
        for program, *arguments in (
            ("osrm-extract", "-p", home / "share" / "profiles" / f"{profile}.lua", copy),
            ("osrm-contract", base),
        ):
            subprocess.run([home / "bin" / program, *arguments], check=True, capture_output=True)
        engine = osrm.OSRM(storage_config=base, use_shared_memory=False)
        points = list(map(tuple, json.loads(Path(stops).read_text())))
        wanted = osrm.TableParameters(coordinates=points, annotations=["duration", "distance"])
        table = engine.Table(wanted)
        reply = {"seconds": time.perf_counter() - began}
        for key in ("durations", "distances"):
            reply[key] = [list(row) for row in table[key]]
    print(json.dumps(reply))
