"""Turns the objective values Y into the fitness FitV, where higher is better."""

from typing import Any

from tsp_core.jit.decorators import Array
from tsp_core.operators.selection import wheel_shares


def ranking(self: Any) -> Array:
    self.FitV = -self.keys()
    return self.FitV


def ranking_linear(self: Any) -> Array:
    self.FitV = wheel_shares("rank", self.keys()) - 1
    return self.FitV
