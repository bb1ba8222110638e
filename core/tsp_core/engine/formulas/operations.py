"""Lists the operations that formulas are made of."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np


class Operation(NamedTuple):
    code: int
    arity: int
    function: Callable[..., Any]  # the reference for the compiled evaluator


END, NUMBER, VARIABLE, STORE = range(4)
_BINARY = {"+": np.add, "-": np.subtract, "*": np.multiply, "/": np.divide, "^": np.power}
_BINARY |= {"min": np.minimum, "max": np.maximum, "mod": np.mod, "atan2": np.arctan2}
_UNARY: dict[str, Callable[..., Any]] = {"neg": np.negative, "round": np.rint} | {
    name: getattr(np, name)
    for name in "square sqrt abs sin cos exp log tan asin acos atan sinh cosh tanh".split()  # noqa: SIM905
    + "log10 log2 cbrt floor ceil sign".split()  # noqa: SIM905
}
# Projects store names, never these codes.
OPERATIONS = {
    name: Operation(code, 2 if name in _BINARY else 1, function)
    for code, (name, function) in enumerate((_BINARY | _UNARY).items(), STORE + 1)
}
# Users cannot type this operation. Constraints use it, so that 0.1 + 0.2 counts as 0.3.
ROUNDED_DIFFERENCE, ROUNDING = "rounded difference", 4e-15
# A comparison gives 1 or 0. An "if" is the sum of its two branches, of which one is set to 0, so
# that a branch without a value does no harm unless it is taken. An undefined condition spreads.
_HIDDEN: dict[str, Callable[..., Any]] = {
    ROUNDED_DIFFERENCE: lambda a, b: np.where(abs(a - b) < ROUNDING * abs(b), 0, a - b),
    "<": lambda a, b: np.where(np.isnan(a) | np.isnan(b), np.nan, a < b),
    "=": lambda a, b: np.where(np.isnan(a) | np.isnan(b), np.nan, a == b),
    "only if": lambda a, b: np.where(np.isnan(a), a, np.where(a != 0, b, 0.0)),
}
for _name, _function in _HIDDEN.items():
    OPERATIONS[_name] = Operation(len(OPERATIONS) + STORE + 1, 2, _function)
NAMES = {operation.code: name for name, operation in OPERATIONS.items()}
ADD, SUBTRACT, MULTIPLY, DIVIDE, POWER, MIN, MAX, MOD, ATAN2, NEGATE, ROUND = range(4, 15)
SQUARE, SQRT, ABS, SIN, COS, EXP, LOG, TAN, ASIN, ACOS, ATAN, SINH, COSH, TANH = range(15, 29)
LOG10, LOG2, CBRT, FLOOR, CEIL, SIGN, DIFFERENCE, LESS, EQUAL, ONLY_IF = range(29, 39)
ARITY = np.array([0, 0, 0, 1, *(operation.arity for operation in OPERATIONS.values())])
