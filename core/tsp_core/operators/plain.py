"""Applies a user's plain Python operator to a batch, and checks what it returns.

For an operator in a file this runs in a child process, which starts quickly because this module
imports no compiled code. Compiled code trusts its input, so no gene passes unchecked.
"""

import _thread
import contextlib
import random
import signal
import threading
import time
from collections import Counter
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from tsp_core.errors import InputError, quoted

Function = Callable[..., Any]
MOST_SECONDS = 5  # for one call of an operator in a file
_MOST_SHOWN = 64


class GeneRule(NamedTuple):
    """Says which rows of genes are valid."""

    size: int
    item: str = ""  # for a permutation, the noun for what is permuted
    highest: Any = None  # for whole numbers from 0, the largest; one for all or one for each

    def fault(self, genes: Any) -> str:
        """Say what is wrong with some genes, or return "" if they are valid."""
        if genes is None:
            return "there is nothing, as if `return` were missing"
        numbers = _numbers(genes)
        if numbers is None or numbers.ndim != 1:
            return f"it must be one list of {self.size} numbers"
        if self.item:
            return self._permutation_fault(numbers)
        if len(numbers) != self.size:
            return f"it has {len(numbers)} genes, not {self.size}"
        is_valid = np.isfinite(numbers)
        if self.highest is not None:
            is_valid &= numbers == numbers.round().clip(0, self.highest)
        for slot in np.flatnonzero(~is_valid):
            top = self.highest is not None and np.broadcast_to(self.highest, self.size)[slot]
            wanted = "a number" if top is False else "0 or 1" if top == 1 else f"one of 0 to {top}"
            return f"the gene at index {slot} is {numbers[slot]:g}, not {wanted}"
        return ""

    def _permutation_fault(self, numbers: Any) -> str:
        if np.array_equal(np.sort(numbers), np.arange(self.size)):
            return ""
        return permutation_fault(
            [f"{each:g}" for each in numbers], [*map(str, range(self.size))], self.item
        )


def permutation_fault(given: list[str], names: list[str], item: str) -> str:
    counts, known = Counter(given), set(names)
    faults = [
        f"{item} {name} {'twice' if count == 2 else f'{count} times'}"
        for name, count in counts.items()
        if count > 1 and name in known
    ]
    faults += [f"{quoted(name)} is no {item}" for name in counts if name not in known]
    faults += [f"{item} {name} missing" for name in names if name not in counts]
    return ", ".join(faults[:8] + [f"and {len(faults) - 8} more"] * (len(faults) > 8))


def _numbers(genes: Any) -> Any:
    with contextlib.suppress(ValueError):  # lists of unequal lengths
        if (array := np.asarray(genes)).dtype.kind in "biuf":
            return array.astype(float)
    return None


def _shown(genes: Any) -> str:
    numbers = _numbers(genes)
    if numbers is None or numbers.ndim != 1:
        return repr(genes)[:200]
    return " ".join(
        [f"{each:g}" for each in numbers[:_MOST_SHOWN]] + ["…"] * (len(numbers) > _MOST_SHOWN)
    )


def _checked(child: Any, rule: GeneRule, function: Function, **parents: Any) -> Any:
    if fault := rule.fault(child):
        name = getattr(function, "__name__", "The operator")
        rows = (f"{role}: {_shown(own)}" for role, own in (parents | {"child": child}).items())
        raise InputError("\n".join([f"{name} made an invalid child: {fault}.", *rows]))
    return child


def cross(rule: GeneRule, parents: Any, pairs: Any, rng: Any, crossover: Function) -> Any:
    children = parents.copy()
    for row in (row for pair in pairs for row in (2 * pair, 2 * pair + 1)):
        a, b = parents[row], parents[row ^ 1]
        children[row] = _checked(crossover(a.copy(), b.copy(), rng), rule, crossover, a=a, b=b)
    return children


def mutate(rule: GeneRule, rows: Any, rng: Any, mutation: Function) -> Any:
    for row in rows:
        changed = mutation(genes := row.copy(), rng)
        row[:] = _checked(genes if changed is None else changed, rule, mutation, genes=row)
    return rows


def select(values: Any, count: int, rng: Any, selection: Function) -> Any:
    chosen = selection(values.copy(), count, rng)
    rule = GeneRule(count, highest=len(values) - 1)
    if rule.fault(chosen) or np.asarray(chosen).dtype == bool:
        raise InputError(
            f"{getattr(selection, '__name__', 'The selection')} must return {count} indices from 0"
            f" to {len(values) - 1}, not {_shown(chosen)}."
        )
    return np.array(chosen, np.int64)


def guarded(job: Function, seed: int, function: Function) -> Any:
    """Do a job in a child process, and interrupt a call of the function that never returns."""
    random.seed(seed)  # so that a run repeats even if the function ignores its `rng`
    np.random.seed(seed % 2**32)
    signal.signal(signal.SIGINT, signal.default_int_handler)
    began, is_done = time.monotonic(), threading.Event()

    def timed(*arguments: Any) -> Any:
        nonlocal began
        began = time.monotonic()
        return function(*arguments)

    def watch() -> None:
        while not is_done.wait(0.2):
            if time.monotonic() - began > MOST_SECONDS:
                _thread.interrupt_main()
                return

    timed.__name__ = getattr(function, "__name__", "The operator")
    threading.Thread(target=watch, daemon=True).start()
    try:
        return job(timed)
    except KeyboardInterrupt as error:
        late = TimeoutError(f"One call has taken {MOST_SECONDS} s. Does a loop never end?")
        raise late.with_traceback(error.__traceback__) from None
    finally:
        is_done.set()
