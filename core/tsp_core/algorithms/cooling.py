"""Settings that hill climbing and annealing share across kinds of problem."""

from dataclasses import dataclass
from typing import Any

from tsp_core.settings import Settings, setting


def tries_setting(default: int, per: str) -> Any:
    return setting(
        default,
        f"Tries per {per}",
        f"Changes tried in one generation, for each {per}. More makes a generation longer.",
        valid=(1, 100_000),
        slider=(1, 1000),
        logarithmic=True,
        primary=True,
    )


@dataclass(frozen=True)
class Cooling(Settings):
    temperature: float = setting(
        0.2,
        "Temperature",
        "How readily a worse change is accepted before cooling. More escapes deeper traps, but"
        " wanders for longer.",
        valid=(0, 1000),
        slider=(0.001, 10),
        logarithmic=True,
        primary=True,
    )
    cooling: float = setting(
        0.97,
        "Cooling",
        "The temperature is multiplied by this in each generation. Nearer 1 is slower and better.",
        valid=(0, 0.999999),
        slider=(0.8, 0.999),
        primary=True,
    )
