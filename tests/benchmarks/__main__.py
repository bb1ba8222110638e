"""Runs the benchmarks: `python -m tests.benchmarks NAME [ARGUMENT...]`. Keep the machine idle."""

import importlib
import sys

NAMES = ("tours", "classic", "functions", "fit", "experiments", "large", "window", "everything")
NAMES += ("streets", "fleets", "budgets", "proofs")

if __name__ == "__main__":
    if len(sys.argv) < 2 or sys.argv[1] not in NAMES:
        sys.exit(f"Name a benchmark: {', '.join(NAMES)}. docs/performance.md describes them.")
    importlib.import_module(f"tests.benchmarks.{sys.argv[1]}").main(*sys.argv[2:])
