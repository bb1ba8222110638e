"""Locates the samples, lessons, map outlines and the icon."""

from pathlib import Path

import tsp_studio_resources

FOLDER = Path(next(iter(tsp_studio_resources.__path__)))
