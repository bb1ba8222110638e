"""A configuration says how to run a problem, and a preset is a ready-made configuration."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from tsp_core.engine.stopping import Limits

FULL_SPEED = math.inf


@dataclass(frozen=True)
class RunConfig:
    """Holds everything that defines a run, apart from its problem."""

    algorithm: str = "auto"
    settings: Mapping[str, Any] = field(default_factory=dict)
    limits: Limits = field(default_factory=Limits)
    seed: int | None = None


@dataclass(frozen=True)
class Preset:
    hint: str
    config: RunConfig
    pace: float  # generations per second
